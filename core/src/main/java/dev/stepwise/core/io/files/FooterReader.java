package dev.stepwise.core.io.files;

import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** Reads what a columnar file says of its own columns. */
interface FooterReader extends Serializable {
    static FooterReader of(String format) {
        return format.equals("orc") ? new OrcFooters() : new ParquetFooters();
    }

    /** Equal for files of one schema. */
    String schemaText(Path file, Configuration hadoop) throws IOException;

    /** With a {@code StoredType} for whatever Spark would refuse the whole file for. */
    StructType schema(SparkSession spark, Path file, Configuration hadoop) throws IOException;

    /** For each leaf of each of these columns, whether the statistics prove that it holds no value. */
    Map<String, List<Boolean>> nullLeaves(Path file, Configuration hadoop, Set<String> columns) throws IOException;
}
