package dev.stepwise.samples.tpcds;

import dev.stepwise.samples.support.SparkTestsJar;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;

/** The 103 queries, in the words of Spark's own tests. */
public final class TpcdsQueries {
    private TpcdsQueries() {}

    /** By name, such as {@code q14a}. */
    public static Map<String, String> all() {
        Map<String, String> queries = new LinkedHashMap<>();
        SparkTestsJar.files("tpcds", ".sql").entrySet().stream()
                .sorted(Comparator.comparingInt(
                        file -> Integer.parseInt(file.getKey().replaceAll("\\D", ""))))
                .forEach(file -> queries.put(file.getKey().replace(".sql", ""), file.getValue()));
        return queries;
    }
}
