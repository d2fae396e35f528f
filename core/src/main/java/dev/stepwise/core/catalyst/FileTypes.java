package dev.stepwise.core.catalyst;

import org.apache.orc.TypeDescription;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.orc.OrcUtils;
import org.apache.spark.sql.execution.datasources.parquet.ParquetToSparkSchemaConverter;
import org.apache.spark.sql.types.DataType;

/** The type that Spark gives to one column of a file. Its public API converts all columns or none, and runs a job for that. */
public final class FileTypes {
    private FileTypes() {}

    public static DataType ofParquet(SparkSession spark, Type column) {
        return new ParquetToSparkSchemaConverter(spark.sessionState().conf())
                .convert(new MessageType("file", column))
                .fields()[0]
                .dataType();
    }

    public static DataType ofOrc(TypeDescription column) {
        return OrcUtils.toCatalystSchema(TypeDescription.createStruct().addField("column", column.clone()))
                .fields()[0]
                .dataType();
    }
}
