package dev.stepwise.core.schema;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Finds declared columns among a source's. */
public final class ColumnNames {
    private static final int MOST_LISTED = 30;

    private ColumnNames() {}

    /**
     * The position of the column with exactly this name or, failing that, with this name but for letter case and
     * surrounding spaces. Where there is not exactly one, it adds a problem and is empty.
     */
    public static OptionalInt find(String wanted, List<String> names, String path, Consumer<String> problems) {
        List<Integer> exact = positions(names, wanted::equals);
        List<Integer> found = exact.isEmpty() ? positions(names, name -> alike(name, wanted)) : exact;
        if (found.size() == 1) {
            return OptionalInt.of(found.get(0));
        }
        String listed =
                names.stream().limit(MOST_LISTED).collect(joining(", ")) + (names.size() > MOST_LISTED ? ", ..." : "");
        problems.accept("column '" + path + "' " + (found.isEmpty() ? "is missing" : "occurs more than once")
                + " (found: " + listed + ")");
        return OptionalInt.empty();
    }

    public static boolean alike(String a, String b) {
        return a.strip().equalsIgnoreCase(b.strip());
    }

    private static List<Integer> positions(List<String> names, Predicate<String> matches) {
        return IntStream.range(0, names.size())
                .filter(i -> matches.test(names.get(i)))
                .boxed()
                .toList();
    }

    /** Names that need no quoting, for columns that are addressed by position. */
    public static String[] positional(int count) {
        return IntStream.range(0, count).mapToObj(i -> "c" + i).toArray(String[]::new);
    }
}
