package dev.stepwise.core.plan;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.plan.expr.SortKey;
import java.util.List;

/** Orders all rows. */
public record Sorting(Label label, Step input, List<SortKey> order) implements Step {

    @Override
    public List<Step> inputs() {
        return List.of(input);
    }

    @Override
    public List<Slot> output() {
        return input.output();
    }

    @Override
    public List<Expression> expressions() {
        return order.stream().map(SortKey::value).toList();
    }

    @Override
    public Step map(Mapper m) {
        return new Sorting(m.label().apply(label), m.input().apply(input), m.order(order));
    }
}
