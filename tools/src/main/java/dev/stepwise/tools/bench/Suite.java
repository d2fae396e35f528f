package dev.stepwise.tools.bench;

import com.google.common.collect.ImmutableMap;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.dsl.table.Source;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;

/** The tables and cases of one benchmark. */
public interface Suite {
    /** One query, as SQL and perhaps in the DSL. A job's files are partitioned by the listed columns. */
    record Case(String name, String sql, Optional<Supplier<Source<?>>> query, List<String> partitions) {
        Case(String name, String sql, Supplier<Source<?>> query) {
            this(name, sql, Optional.of(query), List.of());
        }

        Case(String name, String sql) {
            this(name, sql, Optional.empty(), List.of());
        }

        Case partitionedBy(String column) {
            return new Case(name, sql, query, List.of(column));
        }
    }

    /** How results are brought back and compared. */
    enum Results {
        /** They are large, so only their checksum is. */
        SUMMED,
        COLLECTED,
        /** SQL leaves nothing of their order open. */
        COLLECTED_IN_ORDER,
        /** They go into Parquet files, which are counted, and read again for their checksum. */
        WRITTEN
    }

    /** Those that generate their own tables, by the name that the command line gives them. */
    static Map<String, Suite> builtIn() {
        return ImmutableMap.of(
                "hard",
                new HardSuite(),
                "cliffs",
                new CliffSuite(),
                "jobs",
                new JobSuite(),
                "tpch",
                new TpchSuite(),
                "tpcds",
                SqlSuite.tpcds());
    }

    /** The folders and files that hold its tables. */
    List<String> tables();

    static String tableName(String entry) {
        return entry.replaceFirst("\\.parquet$", "");
    }

    /** Writes each table that is not there yet into a Parquet folder of its name. */
    void generate(SparkSession spark, Path folder, double scale);

    /** Writes a little data for the cases to warm the JVM up on. */
    default void writeWarmUp(SparkSession spark, Path data, Path folder) {
        generate(spark, folder, 0.02);
    }

    /** The large tables, which a {@link TableLayout} applies to, each with its column of days. */
    default Map<String, String> facts() {
        return Map.of();
    }

    /** Whether the case is one of those that nobody looks at while working on the planner. */
    default boolean isHeldAside(String name) {
        return false;
    }

    /** Binds the DSL's tables to the session's views. */
    Stepwise bind(SparkSession spark);

    List<Case> cases();

    double defaultScale();

    List<Mode> defaultModes();

    Map<String, String> tunedOptions();

    Results results();
}
