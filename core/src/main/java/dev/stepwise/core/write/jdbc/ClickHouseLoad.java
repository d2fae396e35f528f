package dev.stepwise.core.write.jdbc;

import dev.stepwise.core.schema.ColumnNames;
import dev.stepwise.core.write.value.FileValues;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;

/**
 * ClickHouse has no transactions, and wraps a number that does not fit. So the rows go to a copy of the table, and are checked there.
 * A replace then swaps the two, and an append copies the rows over.
 */
public final class ClickHouseLoad implements Load {
    /** The copy of a table of any other engine would write to the same rows as the table. */
    private static final Pattern OWN_ROWS =
            Pattern.compile("ENGINE = (?!Replicated|Shared)(\\w*MergeTree|\\w*Log|Memory)\\b");

    private final DatabaseTable table;
    private final boolean replaces;
    private final long rowsAtStart;
    private final DatabaseTable staged;

    public ClickHouseLoad(DatabaseTable table, boolean replaces) throws SQLException {
        if (replaces && !OWN_ROWS.matcher(table.definition()).find()) {
            throw new SQLException(
                    "only a table that holds its own rows on one server can be replaced, not a replicated or distributed one");
        }
        this.table = table;
        this.replaces = replaces;
        this.rowsAtStart = replaces ? table.count() : 0;
        this.staged = sibling("new");
    }

    private DatabaseTable sibling(String role) {
        String suffix = "_stepwise_" + role + "_" + UUID.randomUUID().toString().substring(0, 8);
        return table.named(table.name().replaceFirst("[\"`]?$", suffix + "$0"));
    }

    @Override
    public OptionalLong commit(Dataset<Row> rows, List<StructField> addedColumns) throws SQLException {
        if (!addedColumns.isEmpty()) {
            throw new SQLException("add the column '" + addedColumns.get(0).name()
                    + "' in ClickHouse itself, with the type of your choice");
        }
        // An engine that merges or sums rows would spoil the check of an append.
        table.execute("CREATE TABLE " + staged.name() + " AS " + table.name() + (replaces ? "" : " ENGINE = Log"));
        long count;
        try (Connection connection = table.connect()) {
            count = staged.insert(connection, rows);
        }
        if (!checksum(rows)
                .equals(checksum(staged.rows(rows.schema()).select(ColumnNames.quoted(List.of(rows.columns())))))) {
            throw new SQLException(
                    "ClickHouse did not keep every value as it was; check the types and the engine. Nothing was written.");
        }
        if (!replaces) {
            String columns = table.quoted(rows.columns());
            table.execute(
                    "INSERT INTO " + table.name() + " (" + columns + ") SELECT " + columns + " FROM " + staged.name());
            return OptionalLong.of(count);
        }
        if (table.count() != rowsAtStart) {
            return OptionalLong.empty();
        }
        DatabaseTable old = sibling("old");
        table.execute(
                "RENAME TABLE " + table.name() + " TO " + old.name() + ", " + staged.name() + " TO " + table.name());
        if (old.count() != rowsAtStart) {
            throw new SQLException(
                    "the table is replaced, but another writer changed it at that moment; its rows are kept in "
                            + old.name());
        }
        table.execute("DROP TABLE " + old.name());
        return OptionalLong.of(count);
    }

    private static Row checksum(Dataset<Row> rows) {
        Column row = functions.to_json(
                functions.struct(ColumnNames.quoted(List.of(rows.columns()))), FileValues.options("json", Map.of()));
        return rows.agg(functions.sum(functions.xxhash64(row).cast(DataTypes.createDecimalType(38, 0))))
                .head();
    }

    @Override
    public void close() throws SQLException {
        // After a rename that stopped halfway, the copy is all that is left of the new rows.
        if (table.exists()) {
            table.execute("DROP TABLE IF EXISTS " + staged.name());
        }
    }
}
