package dev.stepwise.core.schema;

import static java.util.stream.Collectors.joining;

import dev.stepwise.core.plan.type.Field;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;

/** Finds declared columns among a source's. */
public final class ColumnNames {
    private static final int MOST_LISTED = 30;

    private ColumnNames() {}

    /** The position of the one column with exactly this name or, failing that, with this name but for letter case and surrounding spaces. */
    public static OptionalInt find(String wanted, List<String> names) {
        List<Integer> exact = positions(names, wanted::equals);
        List<Integer> found = exact.isEmpty() ? positions(names, name -> alike(name, wanted)) : exact;
        return found.size() == 1 ? OptionalInt.of(found.get(0)) : OptionalInt.empty();
    }

    /** The same, adding a problem where it is empty. */
    public static OptionalInt find(Field field, List<String> names, String path, List<String> problems) {
        OptionalInt position = find(field.column(), names);
        if (position.isEmpty()) {
            boolean missing = !has(names, field.column());
            String listed = " (found: " + names.stream().limit(MOST_LISTED).collect(joining(", "))
                    + (names.size() > MOST_LISTED ? ", ...)" : ")");
            problems.add("column '" + path + "' " + (missing ? "is missing" : "occurs more than once")
                    + (problems.stream().anyMatch(problem -> problem.contains(listed)) ? "" : listed)
                    + (missing && field.nullable()
                            ? "; if none of these is it, read nulls with mayLack(\"" + path + "\")"
                            : ""));
        }
        return position;
    }

    /** Whether a nullable column is absent, and not perhaps there under a name that is not among the {@code others}. */
    public static boolean isLacking(Field field, List<String> names, List<String> others, boolean allowed) {
        return field.nullable()
                && !has(names, field.column())
                && (allowed || names.stream().allMatch(name -> name.isBlank() || has(others, name)));
    }

    public static boolean has(List<String> names, String wanted) {
        return names.stream().anyMatch(name -> alike(name, wanted));
    }

    public static String inBackticks(String name) {
        return "`" + name.replace("`", "``") + "`";
    }

    public static Column quoted(String name) {
        return functions.col(inBackticks(name));
    }

    public static Column[] quoted(List<String> names) {
        return names.stream().map(ColumnNames::quoted).toArray(Column[]::new);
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
