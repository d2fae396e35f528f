package dev.stepwise.core.write.jdbc;

import java.sql.SQLException;
import java.util.List;
import java.util.OptionalLong;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructField;

/** One write to a database's table, begun before its query reads anything. Closing it undoes whatever is not committed. */
public interface Load extends AutoCloseable {
    /** Gives the number of rows; empty, with nothing changed, if a replace finds that others have added or removed rows since it began. */
    OptionalLong commit(Dataset<Row> rows, List<StructField> addedColumns) throws SQLException;

    @Override
    void close() throws SQLException;
}
