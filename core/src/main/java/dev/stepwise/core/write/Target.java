package dev.stepwise.core.write;

import dev.stepwise.core.write.size.TrialFormat;
import java.io.IOException;
import java.util.List;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** A destination that has been checked against a write, and is ready for its rows. */
interface Target extends AutoCloseable {
    /** The result's names of the columns by which files are kept apart. */
    List<String> partitionColumns();

    /** Files as the destination writes them, in a place where they can be tried out. */
    TrialFormat trials();

    /** The rows as they will be stored, still under the result's names. */
    default Dataset<Row> stored(Dataset<Row> rows) {
        return rows;
    }

    /** Whether the destination divides the rows into files by itself. */
    default boolean arrangesRows() {
        return false;
    }

    /** Writes one file for each task and partition, and gives their paths. */
    List<String> commit(Dataset<Row> rows) throws IOException, AnalysisException;

    @Override
    void close() throws IOException;
}
