package dev.stepwise.core.plan;

import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.plan.expr.SortKey;
import java.util.List;
import java.util.Set;

/** Orders all rows. */
public final class Sorting extends UnaryStep {
    private final List<SortKey> order;

    public Sorting(Label label, Step input, List<SortKey> order) {
        super(label, input, input.outputSet(), SortKey.values(order));
        this.order = order;
    }

    public List<SortKey> order() {
        return order;
    }

    @Override
    public Set<Slot> filterable() {
        return outputSet();
    }

    @Override
    public <R> R accept(Visitor<R> visitor) {
        return visitor.sort(this);
    }

    @Override
    public Step map(Mapper m) {
        return new Sorting(m.label().apply(label()), m.input().apply(input()), m.order(order));
    }
}
