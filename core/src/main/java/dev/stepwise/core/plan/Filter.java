package dev.stepwise.core.plan;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Slot;
import java.util.List;

/** Keeps the rows for which the condition is true. */
public record Filter(Label label, Step input, Expression condition) implements Step {

    /** The input itself where there are no conditions. */
    public static Step of(Label label, Step input, List<Expression> conditions) {
        return conditions.isEmpty() ? input : new Filter(label, input, Expressions.and(conditions));
    }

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
        return List.of(condition);
    }

    @Override
    public Step map(Mapper m) {
        return new Filter(
                m.label().apply(label), m.input().apply(input), m.expression().apply(condition));
    }
}
