package dev.stepwise.core.plan;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Slot;
import java.util.List;
import java.util.Set;

/** Keeps the rows for which the condition is true. */
public final class Filter extends UnaryStep {
    public Filter(Label label, Step input, Expression condition) {
        super(label, input, input.outputSet(), List.of(condition));
    }

    /** The input itself where there are no conditions. */
    public static Step of(Label label, Step input, List<Expression> conditions) {
        return conditions.isEmpty() ? input : new Filter(label, input, Expressions.and(conditions));
    }

    public Expression condition() {
        return expressions().get(0);
    }

    @Override
    public Set<Slot> filterable() {
        return outputSet();
    }

    @Override
    public <R> R accept(Visitor<R> visitor) {
        return visitor.filter(this);
    }

    @Override
    public Step map(Mapper m) {
        return new Filter(
                m.label().apply(label()),
                m.input().apply(input()),
                m.expression().apply(condition()));
    }
}
