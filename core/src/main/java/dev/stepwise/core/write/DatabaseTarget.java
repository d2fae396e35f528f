package dev.stepwise.core.write;

import dev.stepwise.core.QueryException;
import dev.stepwise.core.schema.SparkTypes;
import dev.stepwise.core.write.WriteRequest.Operation;
import dev.stepwise.core.write.jdbc.ClickHouseLoad;
import dev.stepwise.core.write.jdbc.DatabaseTable;
import dev.stepwise.core.write.jdbc.Load;
import dev.stepwise.core.write.jdbc.TransactionalLoad;
import dev.stepwise.core.write.size.Layout;
import dev.stepwise.core.write.value.StoredColumns;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A database's table. The query runs to its end first, and the driver then loads its rows over one connection. */
final class DatabaseTarget implements Target {
    private final Destination.Database destination;
    private final WriteRequest request;
    private final DatabaseTable table;
    private final Load load;
    private final boolean existed;
    private boolean created;

    DatabaseTarget(SparkSession spark, Destination.Database destination, WriteRequest request) throws SQLException {
        if (!Set.of(Operation.CREATE, Operation.APPEND, Operation.REPLACE_ALL).contains(request.operation())
                || !request.partitionBy().isEmpty()
                || !request.orderInFiles().isEmpty()) {
            throw new QueryException(request.site() + ": " + destination
                    + " has neither partitions nor files; it takes append() or replaceAll()");
        }
        this.destination = destination;
        this.request = request;
        this.table = new DatabaseTable(spark, destination.table(), destination.options());
        this.existed = table.exists();
        if (!existed && table.isClickHouse()) {
            throw new QueryException(
                    "cannot read " + destination + "; a ClickHouse table must exist, with the engine of your choice");
        }
        if (existed && request.operation() == Operation.CREATE && table.count() > 0) {
            throw new QueryException(destination + " already holds data; say append() or replaceAll()");
        }
        boolean replaces = request.operation() != Operation.APPEND;
        this.load = table.isClickHouse()
                ? new ClickHouseLoad(table, replaces)
                : new TransactionalLoad(table, replaces, existed);
    }

    @Override
    public List<String> partitionColumns() {
        return List.of();
    }

    @Override
    public Prepared prepare(Dataset<Row> result) {
        QueryException.throwIfAny(Stream.of(result.schema().fields())
                .filter(field -> SparkTypes.flat(field.dataType()).isEmpty())
                .map(field -> destination + " cannot take the nested column '" + field.name() + "'")
                .toList());
        if (!existed) {
            // Only the database knows which types it will give the columns.
            table.create(result.schema(), request.nullable());
            created = true;
        }
        StoredColumns stored = StoredColumns.of(
                result.schema(),
                table.schema(result.schema()),
                StoredColumns.Match.DATABASE,
                request.addsColumns(),
                request.nullable(),
                destination.toString());
        return new Prepared(Layout.unsized(stored.columns()), rows -> {
            long count = load.commit(rows.rows(), stored.added())
                    .orElseThrow(() -> destination.conflict("while this write ran"));
            created = false;
            return new Committed(count, List.of());
        });
    }

    @Override
    public void close() throws SQLException {
        load.close();
        if (created && table.count() == 0) {
            table.execute("DROP TABLE " + table.name());
        }
    }
}
