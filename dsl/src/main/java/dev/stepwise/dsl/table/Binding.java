package dev.stepwise.dsl.table;

import dev.stepwise.core.io.Input;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.type.TableSpec;
import dev.stepwise.core.planner.estimate.Origin;
import dev.stepwise.dsl.expr.CallSite;
import java.util.Optional;

/** A table together with its data. Nothing is read until a query over it is prepared. */
public record Binding<C>(TableSpec table, Input input, Shape<?> shape) implements Source<C> {
    @Override
    public Origin origin() {
        return new Origin(Scan.of(table, Optional.of(input), CallSite.here()), shape);
    }
}
