package dev.stepwise.core.schema;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.stepwise.core.plan.type.Field;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;

/**
 * Finds declared columns among a source's. Names are alike if they differ only in letter case, spaces, hyphens and underscores.
 * Of several that are alike the closest wins: the exact name, then the {@link #same} name, then the rest.
 */
public final class ColumnNames {
    private static final int MOST_LISTED = 30;

    private enum Distance {
        EXACT,
        SAME,
        ALIKE
    }

    private ColumnNames() {}

    /** Equal for names that are {@link #alike}, and only for those. */
    public static String normal(String name) {
        StringBuilder letters = new StringBuilder(name.length());
        for (int i = nextLetter(name, 0); i < name.length(); i = nextLetter(name, i + 1)) {
            letters.append(folded(name.charAt(i)));
        }
        // The name "_" is not that of a blank header.
        return letters.isEmpty() ? name.strip() : letters.toString();
    }

    public static boolean alike(String a, String b) {
        // A wide table compares each name with every other, and most differ early.
        int i = nextLetter(a, 0);
        int j = nextLetter(b, 0);
        while (i < a.length() && j < b.length() && folded(a.charAt(i)) == folded(b.charAt(j))) {
            i = nextLetter(a, i + 1);
            j = nextLetter(b, j + 1);
        }
        return i == a.length() && j == b.length() && normal(a).equals(normal(b));
    }

    /** Equal but for letter case and surrounding spaces. A write matches no more loosely, since it cannot be taken back. */
    public static boolean same(String a, String b) {
        return a.strip().equalsIgnoreCase(b.strip());
    }

    public static boolean has(List<String> names, String wanted) {
        return names.stream().anyMatch(name -> alike(name, wanted));
    }

    public static boolean hasSame(List<String> names, String wanted) {
        return names.stream().anyMatch(name -> same(name, wanted));
    }

    /** The position of the closest name; empty if none is alike, or two are equally close. */
    public static OptionalInt find(String wanted, List<String> names) {
        return find(wanted, names, List.of());
    }

    /** As {@link #find(String, List)}, among the names that are the {@link #same}. */
    public static OptionalInt findSame(String wanted, List<String> names) {
        return hasSame(names, wanted) ? find(wanted, names) : OptionalInt.empty();
    }

    /** The position of the closest name, unless another of the {@code declared} columns has as good a claim to it. */
    public static OptionalInt find(String wanted, List<String> names, List<String> declared) {
        List<Integer> found = closest(wanted, names, declared);
        return found.size() == 1 && rival(wanted, found.get(0), names, declared).isEmpty()
                ? OptionalInt.of(found.get(0))
                : OptionalInt.empty();
    }

    /** The same, adding a problem where it is empty. */
    public static OptionalInt find(
            Field field, List<String> names, List<String> declared, String path, List<String> problems) {
        OptionalInt position = find(field.column(), names, declared);
        if (position.isPresent()) {
            return position;
        }
        List<Integer> found = closest(field.column(), names, declared);
        String remedy = "; give the stored name exactly, with @Col(\"...\")";
        if (found.isEmpty()) {
            problems.add(missing(field, names, path, problems));
        } else if (found.size() > 1) {
            List<String> tied = found.stream().map(names::get).toList();
            problems.add("column '" + path + "' occurs more than once, as '" + String.join("' and '", tied) + "'"
                    + (Set.copyOf(tied).size() == 1 ? "; rename one of them" : remedy));
        } else {
            problems.add("column '" + path + "' could be the stored '" + names.get(found.get(0)) + "', but so could '"
                    + rival(field.column(), found.get(0), names, declared).orElseThrow() + "'" + remedy);
        }
        return position;
    }

    /** The problem of a column that is not among the names. Those are listed unless an {@code earlier} problem lists them. */
    static String missing(Field field, List<String> names, String path, List<String> earlier) {
        String listed = " (found: " + names.stream().limit(MOST_LISTED).collect(joining(", "))
                + (names.size() > MOST_LISTED ? ", ...)" : ")");
        return "column '" + path + "' is missing"
                + (earlier.stream().anyMatch(problem -> problem.contains(listed)) ? "" : listed)
                + "; give its stored name with @Col(\"...\")"
                + (field.nullable() ? ", or if none of these is it, read nulls with mayLack(\"" + path + "\")" : "");
    }

    /** Whether no name is alike, apart from those that are closer to another of the {@code declared} columns. */
    public static boolean isAbsent(String wanted, List<String> names, List<String> declared) {
        return closest(wanted, names, declared).isEmpty();
    }

    /** Whether a nullable column is absent, and not perhaps there under a name that is not among the {@code known}. */
    public static boolean isLacking(
            Field field, List<String> names, List<String> declared, List<String> known, boolean allowed) {
        if (!field.nullable() || !isAbsent(field.column(), names, declared)) {
            return false;
        }
        Set<String> others = known.stream().map(ColumnNames::normal).collect(toSet());
        return allowed || names.stream().allMatch(name -> name.isBlank() || others.contains(normal(name)));
    }

    private static List<Integer> closest(String wanted, List<String> names, List<String> declared) {
        Map<Distance, List<Integer>> found = new EnumMap<>(Distance.class);
        for (int i = 0; i < names.size(); i++) {
            String name = names.get(i);
            if (alike(name, wanted) && (same(name, wanted) || !hasSame(declared, name))) {
                found.computeIfAbsent(distance(name, wanted), distance -> new ArrayList<>())
                        .add(i);
            }
        }
        return found.values().stream().findFirst().orElse(List.of());
    }

    /** Another declared column that would take the same stored one, where neither has its very name. */
    private static Optional<String> rival(String wanted, int position, List<String> names, List<String> declared) {
        return same(wanted, names.get(position))
                ? Optional.empty()
                : declared.stream()
                        .filter(other -> !other.equals(wanted)
                                && alike(other, wanted)
                                && closest(other, names, declared).contains(position))
                        .findFirst();
    }

    private static Distance distance(String a, String b) {
        return a.equals(b) ? Distance.EXACT : same(a, b) ? Distance.SAME : Distance.ALIKE;
    }

    private static int nextLetter(String name, int from) {
        int i = from;
        while (i < name.length() && isSeparator(name.charAt(i))) {
            i++;
        }
        return i;
    }

    private static boolean isSeparator(char c) {
        return c == '_' || c == '-' || Character.isWhitespace(c) || Character.isSpaceChar(c);
    }

    private static char folded(char c) {
        return Character.toLowerCase(Character.toUpperCase(c));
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

    /** Names that need no quoting, for columns that are addressed by position. */
    public static String[] positional(int count) {
        return IntStream.range(0, count).mapToObj(i -> "c" + i).toArray(String[]::new);
    }
}
