package dev.stepwise.core.plan;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.plan.type.Field;
import dev.stepwise.core.plan.type.TableSpec;
import java.util.List;
import java.util.Optional;

/** Reads a table, one slot to a field. Without a location, the runner's binding for the table is used. */
public record Scan(Label label, TableSpec table, Optional<Location> location, List<Slot> output) implements Step {

    public static Scan of(TableSpec table, Optional<Location> location, String site) {
        List<Slot> slots = table.row().fields().stream()
                .map(field -> new Slot(field.column(), field.type()))
                .toList();
        return new Scan(Label.of("read " + table.name(), site), table, location, slots);
    }

    public Field field(Slot slot) {
        return table.row().fields().get(output.indexOf(slot));
    }

    @Override
    public List<Step> inputs() {
        return List.of();
    }

    @Override
    public List<Expression> expressions() {
        return List.of();
    }

    @Override
    public Step map(Mapper m) {
        return new Scan(m.label().apply(label), table, location, m.slots(output));
    }
}
