package dev.stepwise.samples.bench;

import dev.stepwise.dsl.Stepwise;
import dev.stepwise.dsl.table.Source;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;

/** The tables and cases of one benchmark. */
interface Suite {
    /** One query, as SQL and in the DSL. */
    record Case(String name, String sql, Supplier<Source<?>> query) {}

    List<String> tables();

    /** Writes each table that is not there yet into a Parquet folder of its name. */
    void generate(SparkSession spark, Path folder, double scale);

    /** Binds the DSL's tables to the session's views. */
    Stepwise bind(SparkSession spark);

    List<Case> cases();

    double defaultScale();

    List<Mode> defaultModes();

    Map<String, String> tunedOptions();

    /** Whether results are small and ordered, so that they are collected and compared in order. */
    boolean collects();
}
