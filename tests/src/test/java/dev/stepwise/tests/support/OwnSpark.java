package dev.stepwise.tests.support;

import java.nio.file.Path;
import java.util.Map;
import org.apache.spark.sql.SparkSession;

/** For tests that need options which are fixed when Spark starts. */
public final class OwnSpark {
    public static final Map<String, Object> DELTA = Map.of(
            "spark.sql.extensions",
            "io.delta.sql.DeltaSparkSessionExtension",
            "spark.sql.catalog.spark_catalog",
            "org.apache.spark.sql.delta.catalog.DeltaCatalog",
            "spark.databricks.delta.snapshotPartitions",
            2);

    private OwnSpark() {}

    /** With the catalog {@code lake} in this folder. */
    public static Map<String, Object> iceberg(Path folder) {
        return Map.of(
                "spark.sql.extensions", "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
                "spark.sql.catalog.lake", "org.apache.iceberg.spark.SparkCatalog",
                "spark.sql.catalog.lake.type", "hadoop",
                "spark.sql.catalog.lake.warehouse", folder.resolve("lake").toString());
    }

    /** The caller stops it. */
    public static SparkSession start(Path folder, Map<String, Object> options) {
        return SparkSession.builder()
                .master("local[2]")
                .config("spark.driver.bindAddress", "127.0.0.1")
                .config("spark.driver.host", "127.0.0.1")
                .config("spark.ui.enabled", false)
                .config("spark.sql.artifact.isolation.enabled", false)
                .config("spark.sql.shuffle.partitions", 2)
                .config("spark.sql.warehouse.dir", folder.resolve("warehouse").toString())
                .config(options)
                .getOrCreate();
    }
}
