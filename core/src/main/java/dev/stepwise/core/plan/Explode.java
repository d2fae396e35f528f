package dev.stepwise.core.plan;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Slot;
import java.util.List;

/** Repeats each row once for each element of a list, with that element as a further column. */
public record Explode(Label label, Step input, Expression list, Slot element) implements Step {

    @Override
    public List<Step> inputs() {
        return List.of(input);
    }

    @Override
    public List<Slot> output() {
        return Plans.concat(input.output(), List.of(element));
    }

    @Override
    public List<Expression> expressions() {
        return List.of(list);
    }

    @Override
    public Step map(Mapper m) {
        return new Explode(
                m.label().apply(label),
                m.input().apply(input),
                m.expression().apply(list),
                m.slot().apply(element));
    }
}
