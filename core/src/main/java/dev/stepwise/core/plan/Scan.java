package dev.stepwise.core.plan;

import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.plan.type.Field;
import dev.stepwise.core.plan.type.TableSpec;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Reads a table, one slot to a field. Without a location, the runner's binding for the table is used. */
public final class Scan extends Step {
    private final TableSpec table;
    private final Optional<Location> location;

    private Scan(Label label, TableSpec table, Optional<Location> location, List<Slot> output) {
        super(label, List.of(), output, List.of());
        this.table = table;
        this.location = location;
    }

    public static Scan of(TableSpec table, Optional<Location> location, String site) {
        List<Slot> slots = table.row().fields().stream()
                .map(field -> new Slot(field.column(), field.type()))
                .toList();
        return new Scan(Label.of("read " + table.name(), site), table, location, slots);
    }

    public TableSpec table() {
        return table;
    }

    public Optional<Location> location() {
        return location;
    }

    public Field field(Slot slot) {
        return table.row().fields().get(output().indexOf(slot));
    }

    @Override
    public Set<Slot> filterable() {
        return outputSet();
    }

    @Override
    public <R> R accept(Visitor<R> visitor) {
        return visitor.scan(this);
    }

    @Override
    public Step map(Mapper m) {
        return new Scan(m.label().apply(label()), table, location, m.slots(output()));
    }
}
