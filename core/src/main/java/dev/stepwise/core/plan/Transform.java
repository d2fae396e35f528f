package dev.stepwise.core.plan;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.plan.type.TableSpec;
import dev.stepwise.core.plan.type.Type;
import java.util.List;

/** A user's function from one Dataset to another, which only the compiler can open. */
public record Transform(
        Label label, Step input, Type.Struct inputRow, Object function, TableSpec result, List<Slot> output)
        implements Step {

    @Override
    public List<Step> inputs() {
        return List.of(input);
    }

    @Override
    public List<Expression> expressions() {
        return List.of();
    }

    @Override
    public Step map(Mapper m) {
        return new Transform(
                m.label().apply(label), m.input().apply(input), inputRow, function, result, m.slots(output));
    }
}
