package dev.stepwise.samples.tpcds;

import dev.stepwise.samples.support.SparkTestsJar;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** The 103 queries, in the words of Spark's own tests. */
public final class TpcdsQueries {
    private TpcdsQueries() {}

    /** By name, such as {@code q14a}. */
    public static Map<String, String> all() {
        Map<String, String> queries = new LinkedHashMap<>();
        SparkTestsJar.files("tpcds", ".sql").entrySet().stream()
                .sorted(Comparator.comparingInt(file -> number(file.getKey())))
                .forEach(file -> queries.put(file.getKey().replace(".sql", ""), file.getValue()));
        return queries;
    }

    /** Every third query, but for three whose plans had been studied before any was held aside. */
    public static boolean isHeldAside(String name) {
        return number(name) % 3 == 0 && !Set.of(9, 72, 78).contains(number(name));
    }

    private static int number(String name) {
        return Integer.parseInt(name.replaceAll("\\D", ""));
    }
}
