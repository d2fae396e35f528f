package dev.stepwise.core.write.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.stepwise.core.catalyst.write.JdbcConnections;
import dev.stepwise.core.schema.ColumnNames;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.jdbc.JdbcDialects;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** A table in a database, reached with the options of Spark's JDBC source. */
public record DatabaseTable(SparkSession spark, String name, Map<String, String> options) {
    private static final int BATCH_ROWS = 10_000;

    private String url() {
        return requireNonNull(options.get("url"));
    }

    public boolean isClickHouse() {
        return url().matches("(?is)jdbc:(clickhouse|ch):.*");
    }

    /** Another table of the same database. */
    DatabaseTable named(String other) {
        return new DatabaseTable(spark, other, options);
    }

    private Map<String, String> sparkOptions() {
        Map<String, String> all = new HashMap<>(options);
        all.put("dbtable", name);
        return all;
    }

    Connection connect() throws SQLException {
        return JdbcConnections.open(sparkOptions());
    }

    /** Databases agree on no error for a missing table, so any other shows when it is created. */
    public boolean exists() throws SQLException {
        try (Connection connection = connect()) {
            try (Statement statement = connection.createStatement()) {
                statement.executeQuery("SELECT 1 FROM " + name + " WHERE 1 = 0").close();
                return true;
            } catch (SQLException missing) {
                return false;
            }
        }
    }

    public long count() throws SQLException {
        try (Connection connection = connect()) {
            return count(connection);
        }
    }

    long count(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet count = statement.executeQuery("SELECT count(*) FROM " + name)) {
            count.next();
            return count.getLong(1);
        }
    }

    String definition() throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement();
                ResultSet definition = statement.executeQuery("SHOW CREATE TABLE " + name)) {
            definition.next();
            return definition.getString(1);
        }
    }

    public void execute(String sql) throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    /** With the types that Spark's dialect and its options {@code createTableColumnTypes} and {@code createTableOptions} give. */
    public void create(StructType columns, Set<String> nullable) {
        StructType declared = DataTypes.createStructType(Stream.of(columns.fields())
                .map(field ->
                        DataTypes.createStructField(field.name(), field.dataType(), nullable.contains(field.name())))
                .toList());
        spark.createDataFrame(List.<Row>of(), declared)
                .write()
                .format("jdbc")
                .options(sparkOptions())
                .save();
    }

    public StructType schema(StructType written) {
        return rows(written).schema();
    }

    /** ClickHouse's driver does not tell an instant from a time without a zone, so there it goes by what is written. */
    Dataset<Row> rows(StructType written) {
        return spark.read()
                .format("jdbc")
                .option(
                        "preferTimestampNTZ",
                        !isClickHouse() || written.existsRecursively(DataTypes.TimestampNTZType::equals))
                .options(sparkOptions())
                .load();
    }

    String addColumn(StructField column) {
        return JdbcDialects.get(url())
                .getAddColumnQuery(name, column.name(), JdbcConnections.typeName(url(), column.dataType()));
    }

    String quoted(String[] columns) {
        return Stream.of(columns)
                .map(column -> {
                    // Not every release of Spark doubles a quote inside a name.
                    String quoted = JdbcDialects.get(url()).quoteIdentifier("");
                    String close = quoted.substring(1);
                    return quoted.charAt(0) + column.replace(close, close + close) + close;
                })
                .collect(joining(", "));
    }

    /** Sends the rows in batches, and gives their number. The driver holds one of Spark's partitions at a time. */
    long insert(Connection connection, Dataset<Row> rows) throws SQLException {
        StructField[] fields = rows.schema().fields();
        int batch = JdbcConnections.batchSize(sparkOptions(), BATCH_ROWS);
        int[] types = Stream.of(fields)
                .mapToInt(field -> JdbcConnections.nullType(url(), field.dataType()))
                .toArray();
        String sql = "INSERT INTO " + name + " (" + quoted(rows.columns()) + ") VALUES ("
                + String.join(", ", Collections.nCopies(fields.length, "?")) + ")";
        long count = 0;
        try (PreparedStatement insert = connection.prepareStatement(sql)) {
            for (Iterator<Row> all = withNumericTimes(rows).toLocalIterator(); all.hasNext(); ) {
                Row row = all.next();
                for (int i = 0; i < fields.length; i++) {
                    if (row.isNullAt(i)) {
                        insert.setNull(i + 1, types[i]);
                    } else {
                        insert.setObject(i + 1, value(row, i, fields[i].dataType()));
                    }
                }
                insert.addBatch();
                if (++count % batch == 0 || !all.hasNext()) {
                    insert.executeBatch();
                }
            }
        }
        return count;
    }

    /** Spark would give days and instants as {@code java.sql} values, which go by the JVM's zone and the Julian calendar. */
    private static Dataset<Row> withNumericTimes(Dataset<Row> rows) {
        return rows.select(Stream.of(rows.schema().fields())
                .map(field -> {
                    Column value = ColumnNames.quoted(field.name());
                    return field.dataType().equals(DataTypes.DateType)
                            ? functions.unix_date(value)
                            : field.dataType().equals(DataTypes.TimestampType) ? functions.unix_micros(value) : value;
                })
                .toArray(Column[]::new));
    }

    private static Object value(Row row, int column, DataType type) {
        if (type.equals(DataTypes.DateType)) {
            return LocalDate.ofEpochDay(row.getInt(column));
        }
        return type.equals(DataTypes.TimestampType)
                ? Instant.EPOCH.plus(row.getLong(column), ChronoUnit.MICROS).atOffset(ZoneOffset.UTC)
                : row.get(column);
    }

    @Override
    public String toString() {
        return name;
    }
}
