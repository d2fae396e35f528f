package dev.stepwise.core.plan;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Slot;
import java.util.Collection;
import java.util.List;

/** A step with one input. */
public abstract sealed class UnaryStep extends Step
        permits Filter, Project, Aggregate, Windowing, Sorting, Limit, Explode, Transform, Materialize {
    UnaryStep(Label label, Step input, Collection<Slot> output, List<Expression> expressions) {
        super(label, List.of(input), output, expressions);
    }

    public final Step input() {
        return inputs().get(0);
    }
}
