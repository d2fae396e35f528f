package dev.stepwise.core.catalyst.write;

import dev.stepwise.core.catalyst.Trees;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import org.apache.spark.sql.execution.datasources.jdbc.JDBCOptions;
import org.apache.spark.sql.execution.datasources.jdbc.JdbcUtils;
import org.apache.spark.sql.jdbc.JdbcDialects;
import org.apache.spark.sql.types.DataType;

/** Connections and types as Spark's own JDBC source makes them. */
public final class JdbcConnections {
    private JdbcConnections() {}

    public static Connection open(Map<String, String> options) throws SQLException {
        return open(new JDBCOptions(Trees.map(options)));
    }

    public static Connection open(JDBCOptions options) throws SQLException {
        return JdbcDialects.get(options.url()).createConnectionFactory(options).apply(-1);
    }

    /** Spark's option {@code batchsize}. */
    public static int batchSize(Map<String, String> options, int otherwise) {
        JDBCOptions parsed = new JDBCOptions(Trees.map(options));
        return parsed.parameters().contains(JDBCOptions.JDBC_BATCH_INSERT_SIZE()) ? parsed.batchSize() : otherwise;
    }

    public static String typeName(String url, DataType type) {
        return JdbcUtils.getJdbcType(type, JdbcDialects.get(url)).databaseTypeDefinition();
    }

    /** One of {@link java.sql.Types}. */
    public static int nullType(String url, DataType type) {
        return JdbcUtils.getJdbcType(type, JdbcDialects.get(url)).jdbcNullType();
    }
}
