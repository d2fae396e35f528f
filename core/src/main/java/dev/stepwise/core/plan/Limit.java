package dev.stepwise.core.plan;

import dev.stepwise.core.plan.expr.Slot;
import java.util.List;
import java.util.Set;

/** Keeps the first rows. */
public final class Limit extends UnaryStep {
    private final int rows;

    public Limit(Label label, Step input, int rows) {
        super(label, input, input.outputSet(), List.of());
        this.rows = rows;
    }

    public int rows() {
        return rows;
    }

    @Override
    public Set<Slot> filterable() {
        return Set.of();
    }

    @Override
    public <R> R accept(Visitor<R> visitor) {
        return visitor.limit(this);
    }

    @Override
    public Step map(Mapper m) {
        return new Limit(m.label().apply(label()), m.input().apply(input()), rows);
    }
}
