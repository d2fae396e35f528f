package dev.stepwise.dsl;

import dev.stepwise.dsl.internal.BoundTable;
import dev.stepwise.dsl.internal.Opaque;
import dev.stepwise.dsl.table.Source;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** A query's rows in Spark's cache, as a source for other queries. Closing it releases them. */
public final class Cached<C> extends Opaque implements Source<C>, AutoCloseable {

    private final Dataset<Row> rows;

    Cached(BoundTable table, Dataset<Row> rows) {
        super(table);
        this.rows = rows;
    }

    @Override
    public void close() {
        rows.unpersist();
    }
}
