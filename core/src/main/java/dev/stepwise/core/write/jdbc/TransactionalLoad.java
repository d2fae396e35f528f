package dev.stepwise.core.write.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.OptionalLong;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructField;

/**
 * Loads in one transaction, so readers see the old rows or the new, and no retried task can add a row twice. That of a replace is
 * serializable and begins before the query reads, so it cannot delete what others have changed since.
 */
public final class TransactionalLoad implements Load {
    private final DatabaseTable table;
    private final boolean replaces;
    private final Connection connection;
    private final long rowsAtStart;

    public TransactionalLoad(DatabaseTable table, boolean replaces, boolean exists) throws SQLException {
        this.table = table;
        this.replaces = replaces;
        this.connection = table.connect();
        try {
            if (!connection.getMetaData().supportsTransactions()) {
                throw new SQLException("the database has no transactions, so a failed write could not be undone");
            }
            if (replaces
                    && connection
                            .getMetaData()
                            .supportsTransactionIsolationLevel(Connection.TRANSACTION_SERIALIZABLE)) {
                connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
            }
            connection.setAutoCommit(false);
            this.rowsAtStart = replaces && exists ? table.count(connection) : 0;
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    @Override
    public OptionalLong commit(Dataset<Row> rows, List<StructField> addedColumns) throws SQLException {
        // The transaction itself does not see rows that were added, though the query may have read them.
        if (replaces && table.count() != rowsAtStart) {
            return OptionalLong.empty();
        }
        try (Statement statement = connection.createStatement()) {
            for (StructField column : addedColumns) {
                statement.execute(table.addColumn(column));
            }
            if (replaces && statement.executeLargeUpdate("DELETE FROM " + table.name()) != rowsAtStart) {
                return OptionalLong.empty();
            }
        }
        long count = table.insert(connection, rows);
        connection.commit();
        return OptionalLong.of(count);
    }

    @Override
    public void close() throws SQLException {
        try (connection) {
            if (!connection.isClosed()) {
                connection.rollback();
            }
        }
    }
}
