package dev.stepwise.core.plan;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Slot;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The rows of both inputs, whose columns match the output in position and type.
 *
 * @param nullable the positions of the columns that are declared nullable
 */
public record Union(Label label, Step left, Step right, List<Slot> output, Set<Integer> nullable) implements Step {

    /** What the output's columns are called in one of the inputs. */
    @Override
    public Map<Slot, Expression> definitionsIn(Step input) {
        return Plans.pair(output, Expressions.refs(input.output()));
    }

    @Override
    public List<Step> inputs() {
        return List.of(left, right);
    }

    @Override
    public List<Expression> expressions() {
        return List.of();
    }

    @Override
    public Step map(Mapper m) {
        return new Union(
                m.label().apply(label), m.input().apply(left), m.input().apply(right), m.slots(output), nullable);
    }
}
