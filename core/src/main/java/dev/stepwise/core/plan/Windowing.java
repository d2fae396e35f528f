package dev.stepwise.core.plan;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Frame;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.plan.expr.SortKey;
import java.util.List;
import java.util.stream.Stream;

/** Adds to each row the values of calls over one window. Each call is an aggregation or a ranking. */
public record Windowing(
        Label label, Step input, List<Expression> partition, List<SortKey> order, Frame frame, List<Output> calls)
        implements Step {

    @Override
    public List<Step> inputs() {
        return List.of(input);
    }

    @Override
    public List<Slot> output() {
        return Plans.concat(input.output(), Output.slots(calls));
    }

    @Override
    public List<Expression> expressions() {
        return Stream.of(partition, order.stream().map(SortKey::value).toList(), Output.values(calls))
                .flatMap(List::stream)
                .toList();
    }

    @Override
    public Step map(Mapper m) {
        return new Windowing(
                m.label().apply(label),
                m.input().apply(input),
                partition.stream().map(m.expression()).toList(),
                m.order(order),
                frame,
                m.outputs(calls));
    }
}
