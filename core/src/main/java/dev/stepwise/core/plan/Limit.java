package dev.stepwise.core.plan;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Slot;
import java.util.List;

/** Keeps the first rows. */
public record Limit(Label label, Step input, int rows) implements Step {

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
        return List.of();
    }

    @Override
    public Step map(Mapper m) {
        return new Limit(m.label().apply(label), m.input().apply(input), rows);
    }
}
