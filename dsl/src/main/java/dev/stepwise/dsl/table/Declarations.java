package dev.stepwise.dsl.table;

import dev.stepwise.core.io.files.ColumnarInput;
import dev.stepwise.core.io.text.CsvSchema;
import dev.stepwise.core.schema.RecordText;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;

/** Gives the source text of an annotated record for data that exists, to paste into a program. */
public final class Declarations {
    private Declarations() {}

    /** For anything that Spark can read, as in {@code of("Order", spark.table("orders"))}. */
    public static String of(String className, Dataset<?> data) {
        return RecordText.of(className, data.schema());
    }

    /** For Parquet files, including those that Spark refuses for the type of one column. */
    public static String ofParquet(String className, SparkSession spark, String path) {
        return RecordText.of(className, new ColumnarInput("parquet", List.of(path)).schema(spark));
    }

    /** With the types that the first file's first 64 KB suggest. */
    public static String of(String className, SparkSession spark, Csv files) {
        return RecordText.of(className, CsvSchema.of(spark, files.input()));
    }
}
