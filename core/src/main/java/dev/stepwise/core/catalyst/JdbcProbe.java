package dev.stepwise.core.catalyst;

import dev.stepwise.core.catalyst.write.JdbcConnections;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.jdbc.JDBCOptions;
import org.apache.spark.sql.execution.datasources.jdbc.JDBCRelation;

/** Counts the first rows of a database's table. Spark sends no limit, so a driver would fetch every row for it. */
public final class JdbcProbe {
    private static final int TIMEOUT_SECONDS = 2;

    private final JDBCOptions options;

    private JdbcProbe(JDBCOptions options) {
        this.options = options;
    }

    static Optional<JdbcProbe> of(LogicalPlan leaf) {
        return leaf instanceof LogicalRelation logical && logical.relation() instanceof JDBCRelation jdbc
                ? Optional.of(new JdbcProbe(jdbc.jdbcOptions()))
                : Optional.empty();
    }

    public int count(int most) throws SQLException {
        try (Connection connection = JdbcConnections.open(options);
                Statement statement = connection.createStatement()) {
            if (connection.getMetaData().supportsTransactions()) {
                // A query may take its rows off a queue. The database then refuses it, and nothing is lost.
                connection.setReadOnly(true);
                connection.setAutoCommit(false);
            }
            statement.setMaxRows(most);
            statement.setQueryTimeout(TIMEOUT_SECONDS);
            try (ResultSet rows =
                    statement.executeQuery(options.prepareQuery() + "SELECT 1 FROM " + options.tableOrQuery())) {
                int count = 0;
                while (count < most && rows.next()) {
                    count++;
                }
                return count;
            } finally {
                if (!connection.getAutoCommit()) {
                    connection.rollback();
                }
            }
        }
    }
}
