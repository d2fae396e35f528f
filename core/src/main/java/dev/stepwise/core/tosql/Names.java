package dev.stepwise.core.tosql;

import static java.util.stream.Collectors.joining;

import dev.stepwise.core.QueryException;
import dev.stepwise.core.schema.ColumnNames;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Quotes identifiers, and hands out names that differ in more than letter case. */
final class Names {
    private static final Pattern PLAIN = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");

    /** The words that Spark reserves, or that it reads as something else where a column or an alias may stand. */
    private static final Set<String> KEYWORDS = Set.of("""
            all and anti any as authorization both call case cast check cluster collate collation column constraint \
            create cross cube current_date current_path current_schema current_time current_timestamp current_user \
            default distinct distribute else end escape except execute exists false fetch filter for foreign from full \
            grant group grouping having identifier in inner intersect interval into is join lateral leading left like limit \
            minus natural not null offset on only or order outer overlaps pivot primary qualify recursive references right \
            rollup select semi session_user some sort sql stream table then time to trailing true union unique unknown \
            unpivot user using values when where window with within""".split(" "));

    private final Set<String> taken = new HashSet<>();

    Names(Collection<String> reserved) {
        reserved.forEach(name -> taken.add(name.toLowerCase(Locale.ROOT)));
    }

    /** The wanted name, or that with a number if it is taken. */
    String fresh(String wanted) {
        String name = wanted;
        for (int number = 2; !taken.add(name.toLowerCase(Locale.ROOT)); number++) {
            name = wanted + (wanted.length() > 2 ? "_" : "") + number;
        }
        return name;
    }

    static List<String> distinct(List<String> wanted) {
        return wanted.stream().map(new Names(List.of())::fresh).toList();
    }

    static String quoted(String name) {
        if (name.contains("${")) {
            throw new QueryException(
                    "SQL cannot say the name '" + name + "', since Spark would replace ${...} in it by a variable");
        }
        return PLAIN.matcher(name).matches() && !KEYWORDS.contains(name.toLowerCase(Locale.ROOT))
                ? name
                : ColumnNames.inBackticks(name);
    }

    /** Such as {@code ss} for {@code store_sales}. */
    static String initials(String name) {
        String initials = Stream.of(name.toLowerCase(Locale.ROOT).split("[^a-z]+"))
                .filter(word -> !word.isEmpty())
                .map(word -> word.substring(0, 1))
                .collect(joining());
        return initials.isEmpty() ? "t" : KEYWORDS.contains(initials) ? initials.substring(0, 1) : initials;
    }
}
