package dev.stepwise.dsl.table;

import com.google.common.collect.Lists;
import dev.stepwise.core.io.Input;
import dev.stepwise.core.io.Reading;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.type.TableSpec;
import dev.stepwise.dsl.expr.CallSite;
import java.util.Optional;
import java.util.Set;

/** A table together with its data. Nothing is read until a query over it is prepared. */
public record Binding<C>(TableSpec table, Input input, Shape<?> shape) implements Source<C> {
    /** Reads these nullable columns, by their stored names, as null where the data does not have them. */
    public Binding<C> mayLack(String column, String... more) {
        return new Binding<>(
                table, Input.Adjusted.of(input, table).lacking(Set.copyOf(Lists.asList(column, more))), shape);
    }

    /** The rows of CSV or JSON files that can be read. Without this, any other row fails the query. */
    public Binding<C> accepted() {
        return new Binding<>(table, Input.Adjusted.of(input, table).with(Reading.BadRows.SKIP), shape);
    }

    /** Exactly the rows that {@link #accepted} leaves out, each with its reason. */
    public Binding<RejectCols> rejected() {
        return RejectTable.REJECT.bound(Input.Adjusted.of(input, table).with(Reading.BadRows.LIST));
    }

    @Override
    public Origin origin() {
        return new Origin(Scan.of(table, Optional.of(input), CallSite.here()), shape);
    }
}
