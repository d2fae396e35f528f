package dev.stepwise.core.plan;

import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.plan.type.TableSpec;
import dev.stepwise.core.plan.type.Type;
import java.util.List;
import java.util.Set;

/** A user's function from one Dataset to another, which only the compiler can open. */
public final class Transform extends UnaryStep {
    private final Type.Struct inputRow;
    private final Object function;
    private final TableSpec result;
    private final boolean readsPosition;

    public Transform(
            Label label, Step input, Type.Struct inputRow, Object function, TableSpec result, List<Slot> output) {
        this(label, input, inputRow, function, result, output, false);
    }

    private Transform(
            Label label,
            Step input,
            Type.Struct inputRow,
            Object function,
            TableSpec result,
            List<Slot> output,
            boolean readsPosition) {
        super(label, input, output, List.of());
        this.readsPosition = readsPosition;
        this.inputRow = inputRow;
        this.function = function;
        this.result = result;
    }

    public Type.Struct inputRow() {
        return inputRow;
    }

    public Object function() {
        return function;
    }

    public TableSpec result() {
        return result;
    }

    /** Whether the function has proved to depend on which task gets which row, as a sample does. */
    public boolean readsPosition() {
        return readsPosition;
    }

    public Transform readingPosition() {
        return new Transform(label(), input(), inputRow, function, result, output(), true);
    }

    @Override
    public Set<Slot> filterable() {
        return outputSet();
    }

    @Override
    public <R> R accept(Visitor<R> visitor) {
        return visitor.transform(this);
    }

    @Override
    public Step map(Mapper m) {
        return new Transform(
                m.label().apply(label()),
                m.input().apply(input()),
                inputRow,
                function,
                result,
                m.slots(output()),
                readsPosition);
    }
}
