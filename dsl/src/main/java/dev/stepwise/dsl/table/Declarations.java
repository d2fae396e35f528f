package dev.stepwise.dsl.table;

import dev.stepwise.core.io.text.CsvSchema;
import dev.stepwise.core.schema.RecordText;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;

/** Gives the source text of an annotated record for data that exists, to paste into a program. */
public final class Declarations {
    private Declarations() {}

    /** For anything that Spark can read, as in {@code of("Order", spark.table("orders"))}. */
    public static String of(String className, Dataset<?> data) {
        return RecordText.of(className, data.schema());
    }

    /** With the types that the first file's first 64 KB suggest. */
    public static String of(String className, SparkSession spark, Csv files) {
        return RecordText.of(className, CsvSchema.of(spark, files.input()));
    }
}
