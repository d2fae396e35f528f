package dev.stepwise.dsl;

import dev.stepwise.dsl.table.Binding;
import dev.stepwise.dsl.table.Source;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** A query's rows in Spark's cache, as a source for other queries. Closing it releases them. */
public final class Cached<C> implements Source<C>, AutoCloseable {
    private final Binding<C> binding;
    private final Dataset<Row> rows;

    Cached(Binding<C> binding, Dataset<Row> rows) {
        this.binding = binding;
        this.rows = rows;
    }

    @Override
    public Origin origin() {
        return binding.origin();
    }

    @Override
    public void close() {
        rows.unpersist();
    }
}
