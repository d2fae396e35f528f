package dev.stepwise.testkit;

import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Says how two lists of rows differ, pairing each missing row with an unexpected one that is nearly the same. */
final class RowDifference {
    private static final int MOST_SHOWN = 20;

    private RowDifference() {}

    static Optional<String> between(List<?> expected, List<?> actual, Tolerance tolerance) {
        RowMatching.Unmatched unmatched = RowMatching.of(expected, actual, tolerance);
        List<@Nullable Object> missing = unmatched.missing();
        List<@Nullable Object> unexpected = new ArrayList<>(unmatched.unexpected());
        if (missing.isEmpty() && unexpected.isEmpty()) {
            return Optional.empty();
        }
        List<String> lines = new ArrayList<>(List.of("The rows differ: " + missing.size() + " missing and "
                + unexpected.size() + " unexpected, of " + expected.size() + " expected."));
        for (Object row : missing.subList(0, Math.min(MOST_SHOWN, missing.size()))) {
            lines.add("  missing     " + row);
            unexpected.stream()
                    .min(Comparator.comparingInt(
                            other -> differences(row, other, tolerance).size()))
                    .filter(other -> 2 * differences(row, other, tolerance).size()
                            <= Cells.of(row).size())
                    .ifPresent(other -> {
                        lines.add("  found       " + other + "   <- "
                                + String.join("; ", differences(row, other, tolerance)));
                        unexpected.remove(other);
                    });
        }
        unexpected.stream().limit(MOST_SHOWN).forEach(row -> lines.add("  unexpected  " + row));
        if (Math.max(missing.size(), unexpected.size()) > MOST_SHOWN) {
            lines.add("  ...");
        }
        return Optional.of(String.join("\n", lines));
    }

    private static List<String> differences(@Nullable Object expected, @Nullable Object actual, Tolerance tolerance) {
        Map<String, @Nullable Object> wanted = Cells.of(expected);
        Map<String, @Nullable Object> found = Cells.of(actual);
        return Sets.union(wanted.keySet(), found.keySet()).stream()
                .filter(field -> !Cells.areEqual(wanted.get(field), found.get(field), tolerance))
                .map(field -> field + " is " + shown(found.get(field)) + ", not " + shown(wanted.get(field)))
                .toList();
    }

    private static String shown(@Nullable Object cell) {
        return cell instanceof String ? "\"" + cell + "\"" : String.valueOf(cell);
    }
}
