package dev.stepwise.core.plan;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Slot;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** Computes the given columns for each row. */
public record Project(Label label, Step input, List<Output> columns) implements Step {

    /** All of the input's columns, and more. */
    public static Project adding(Label label, Step input, List<Output> more) {
        return new Project(label, input, Plans.concat(Output.passing(input.output()), more));
    }

    public static Project keeping(Label label, Step input, Collection<Slot> slots) {
        return new Project(label, input, Output.passing(slots));
    }

    @Override
    public Map<Slot, Expression> definitionsIn(Step source) {
        return Output.definitions(columns);
    }

    @Override
    public List<Step> inputs() {
        return List.of(input);
    }

    @Override
    public List<Slot> output() {
        return Output.slots(columns);
    }

    @Override
    public List<Expression> expressions() {
        return Output.values(columns);
    }

    @Override
    public Step map(Mapper m) {
        return new Project(m.label().apply(label), m.input().apply(input), m.outputs(columns));
    }
}
