package dev.stepwise.dsl.internal;

import dev.stepwise.core.io.Input;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.type.TableSpec;
import java.util.Optional;

/** The content of a binding. */
public record BoundTable(TableSpec table, Input input, Shape<?> shape) implements Origin.Giver {
    public Input.Adjusted adjusted() {
        return Input.Adjusted.of(input, table);
    }

    public BoundTable with(Input other) {
        return new BoundTable(table, other, shape);
    }

    @Override
    public Origin origin() {
        return new Origin(Scan.of(table, Optional.of(input), CallSite.here()), shape);
    }
}
