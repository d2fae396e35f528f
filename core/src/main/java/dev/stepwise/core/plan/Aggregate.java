package dev.stepwise.core.plan;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Slot;
import java.util.List;
import java.util.Map;

/**
 * One row for each group, or exactly one row where there are no keys.
 *
 * @param calls each an aggregation applied to expressions of the input
 * @param groupingSets positions in {@code keys}; empty unless this is a rollup or a cube
 */
public record Aggregate(
        Label label, Step input, List<Output> keys, List<Output> calls, List<List<Integer>> groupingSets)
        implements Step {

    public Aggregate(Label label, Step input, List<Output> keys, List<Output> calls) {
        this(label, input, keys, calls, List.of());
    }

    @Override
    public Map<Slot, Expression> definitionsIn(Step source) {
        return Output.definitions(keys);
    }

    @Override
    public List<Step> inputs() {
        return List.of(input);
    }

    @Override
    public List<Slot> output() {
        return Output.slots(Plans.concat(keys, calls));
    }

    @Override
    public List<Expression> expressions() {
        return Output.values(Plans.concat(keys, calls));
    }

    @Override
    public Step map(Mapper m) {
        return new Aggregate(
                m.label().apply(label), m.input().apply(input), m.outputs(keys), m.outputs(calls), groupingSets);
    }
}
