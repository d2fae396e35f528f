package dev.stepwise.tools.bench;

import dev.stepwise.dsl.Stepwise;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;

/** Batch jobs that derive columns, join dimensions, remove duplicates and end in a write. */
final class JobSuite implements Suite {
    @Override
    public List<String> tables() {
        return ClickData.TABLES;
    }

    @Override
    public void generate(SparkSession spark, Path folder, double scale) {
        new ClickData(new GeneratedTables(spark, folder, scale)).generate();
    }

    @Override
    public Stepwise bind(SparkSession spark) {
        return ClickData.bind(spark);
    }

    @Override
    public List<Case> cases() {
        return JobCases.all();
    }

    @Override
    public double defaultScale() {
        return 1;
    }

    @Override
    public List<Mode> defaultModes() {
        return List.of(Mode.DEFAULT, Mode.AUTO);
    }

    @Override
    public Map<String, String> tunedOptions() {
        return Mode.TUNED_FOR_WAREHOUSES;
    }

    @Override
    public Results results() {
        return Results.WRITTEN;
    }
}
