package dev.stepwise.dsl.table;

import com.google.common.collect.Lists;
import dev.stepwise.core.Internal;
import dev.stepwise.core.io.Reading;
import dev.stepwise.dsl.internal.BoundTable;
import dev.stepwise.dsl.internal.Internals;
import dev.stepwise.dsl.internal.Opaque;
import java.util.Set;

/** A table together with its data. Nothing is read until a query over it is prepared. */
public final class Binding<C> extends Opaque implements Source<C> {
    private final BoundTable table;

    /** @hidden */
    @Internal
    public Binding(BoundTable table) {
        super(table);
        this.table = table;
    }

    /** Reads these nullable columns, by their stored names, as null where the data does not have them. */
    public Binding<C> mayLack(String column, String... more) {
        return new Binding<>(table.with(table.adjusted().lacking(Set.copyOf(Lists.asList(column, more)))));
    }

    /** The rows of CSV or JSON files that can be read. Without this, any other row fails the query. */
    public Binding<C> accepted() {
        return new Binding<>(table.with(table.adjusted().with(Reading.BadRows.SKIP)));
    }

    /** Exactly the rows that {@link #accepted} leaves out, each with its reason. */
    public Binding<RejectCols> rejected() {
        return new Binding<>(Internals.definitionOf(RejectTable.REJECT)
                .bound(table.adjusted().with(Reading.BadRows.LIST)));
    }

    @Override
    public String toString() {
        return table.table().name() + " from " + table.input().describe();
    }
}
