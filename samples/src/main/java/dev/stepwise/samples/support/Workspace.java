package dev.stepwise.samples.support;

import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.fs.FileUtil;
import org.apache.spark.sql.SparkSession;

/** A local Spark with its default options, and a scratch folder that goes away with it. */
public record Workspace(SparkSession spark, Path folder) implements AutoCloseable {

    public static Workspace open() {
        return open(Map.of());
    }

    @SuppressWarnings("SystemConsoleNull") // On JDK 22 to 24, a pipe gets the progress bar too.
    public static Workspace open(Map<String, Object> options) {
        Path folder = Path.of(System.getProperty("java.io.tmpdir"), "stepwise-" + UUID.randomUUID());
        return new Workspace(
                SparkSession.builder()
                        .master("local[2]")
                        .appName("stepwise-samples")
                        .config("spark.driver.bindAddress", "127.0.0.1")
                        .config("spark.driver.host", "127.0.0.1")
                        .config("spark.ui.enabled", false)
                        .config("spark.ui.showConsoleProgress", System.console() != null)
                        .config(
                                "spark.sql.warehouse.dir",
                                folder.resolve("warehouse").toUri().toString())
                        .config(options)
                        .getOrCreate(),
                folder);
    }

    /** Writes the query's rows as Parquet, and gives the path. */
    public String generate(String table, String sql) {
        String path = folder.resolve(table).toString();
        spark.sql(sql).write().parquet(path);
        return path;
    }

    @Override
    public void close() {
        spark.stop();
        FileUtil.fullyDelete(folder.toFile());
    }
}
