package dev.stepwise.core.plan;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Slot;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Computes the given columns for each row. */
public final class Project extends UnaryStep {
    private final List<Output> columns;
    private final Map<Slot, Expression> definitions;

    public Project(Label label, Step input, List<Output> columns) {
        super(label, input, Output.slots(columns), Output.values(columns));
        this.columns = columns;
        this.definitions = Output.definitions(columns);
    }

    /** All of the input's columns, and more. */
    public static Project adding(Label label, Step input, List<Output> more) {
        return new Project(label, input, Plans.concat(Output.passing(input.output()), more));
    }

    public static Project keeping(Label label, Step input, Collection<Slot> slots) {
        return new Project(label, input, Output.passing(slots));
    }

    /** These columns, of which those that the input lacks are null. */
    public static Project withNulls(Label label, Step input, List<Slot> slots) {
        return new Project(
                label,
                input,
                slots.stream()
                        .map(slot -> new Output(
                                slot, input.outputSet().contains(slot) ? slot.ref() : Expressions.nullOf(slot.type())))
                        .toList());
    }

    public List<Output> columns() {
        return columns;
    }

    /** Whether it neither computes nor renames a column. */
    public boolean onlyKeeps() {
        return columns.stream().allMatch(Output::isPassedOn);
    }

    @Override
    public Map<Slot, Expression> definitionsIn(Step source) {
        return definitions;
    }

    @Override
    public Set<Slot> filterable() {
        return outputSet();
    }

    @Override
    public <R> R accept(Visitor<R> visitor) {
        return visitor.project(this);
    }

    @Override
    public Step map(Mapper m) {
        return new Project(m.label().apply(label()), m.input().apply(input()), m.outputs(columns));
    }
}
