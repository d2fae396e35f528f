package dev.stepwise.core.plan;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Frame;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.plan.expr.SortKey;
import dev.stepwise.core.plan.expr.WindowCall;
import java.util.List;
import java.util.Set;

/** Adds to each row the values of calls over one window. Each call is an aggregation or a ranking. */
public final class Windowing extends UnaryStep {
    private final List<Expression> partition;
    private final List<SortKey> order;
    private final Frame frame;
    private final List<Output> calls;

    public Windowing(
            Label label, Step input, List<Expression> partition, List<SortKey> order, Frame frame, List<Output> calls) {
        super(
                label,
                input,
                Plans.concat(input.output(), Output.slots(calls)),
                Plans.concat(Plans.concat(partition, SortKey.values(order)), Output.values(calls)));
        this.partition = partition;
        this.order = order;
        this.frame = frame;
        this.calls = calls;
    }

    public List<Expression> partition() {
        return partition;
    }

    public List<SortKey> order() {
        return order;
    }

    public Frame frame() {
        return frame;
    }

    public List<Output> calls() {
        return calls;
    }

    /** One of its calls, with the frame that applies. */
    public WindowCall call(Output call) {
        return WindowCall.of(call.value(), frame);
    }

    /** The same window over other rows, or with other calls. */
    public Windowing with(Label other, Step input, List<Output> otherCalls) {
        return new Windowing(other, input, partition, order, frame, otherCalls);
    }

    @Override
    public Set<Slot> filterable() {
        return Expressions.slots(
                partition.stream().filter(Expression.Ref.class::isInstance).toList());
    }

    @Override
    public <R> R accept(Visitor<R> visitor) {
        return visitor.window(this);
    }

    @Override
    public Step map(Mapper m) {
        return new Windowing(
                m.label().apply(label()),
                m.input().apply(input()),
                partition.stream().map(m.expression()).toList(),
                m.order(order),
                frame,
                m.outputs(calls));
    }
}
