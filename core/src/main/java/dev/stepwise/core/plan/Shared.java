package dev.stepwise.core.plan;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Slot;
import java.util.List;

/**
 * Its input's rows, computed once for all the copies of this step in a plan.
 *
 * @param columns those that any copy's reader needs; a copy that is asked for another is still right, but computed apart
 * @param identity the same object in every copy
 */
public record Shared(Label label, Step input, List<Expression> columns, Object identity) implements Step {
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
        return columns;
    }

    @Override
    public Step map(Mapper m) {
        return new Shared(
                m.label().apply(label),
                m.input().apply(input),
                columns.stream().map(m.expression()).toList(),
                identity);
    }
}
