package dev.stepwise.core.plan;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Slot;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The rows of both inputs, whose columns match the output in position and type. */
public final class Union extends Step {
    private final Set<Integer> nullable;

    public Union(Label label, Step left, Step right, List<Slot> output, Set<Integer> nullable) {
        super(label, List.of(left, right), output, List.of());
        this.nullable = nullable;
    }

    public Step left() {
        return inputs().get(0);
    }

    public Step right() {
        return inputs().get(1);
    }

    /** The positions of the columns that are declared nullable. */
    public Set<Integer> nullable() {
        return nullable;
    }

    /** What the output's columns are called in one of the inputs. */
    @Override
    public Map<Slot, Expression> definitionsIn(Step input) {
        return Plans.pair(output(), Expressions.refs(input.output()));
    }

    @Override
    public Set<Slot> filterable() {
        return outputSet();
    }

    @Override
    public <R> R accept(Visitor<R> visitor) {
        return visitor.union(this);
    }

    @Override
    public Step map(Mapper m) {
        return new Union(
                m.label().apply(label()),
                m.input().apply(left()),
                m.input().apply(right()),
                m.slots(output()),
                nullable);
    }
}
