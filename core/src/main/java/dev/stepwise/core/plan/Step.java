package dev.stepwise.core.plan;

import com.google.common.collect.ImmutableSet;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.plan.expr.SortKey;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * One operation of a query. Within one part of a plan the steps form a tree in which each {@link Slot} is defined once; {@link Reuse}
 * makes a graph of the parts. Steps are equal only if they are the same object, so they can key a map.
 */
public abstract sealed class Step permits Scan, Reuse, Join, Union, BloomSemiJoin, Boundary, UnaryStep {
    private final Label label;
    private final List<Step> inputs;
    private final ImmutableSet<Slot> output;
    private final List<Expression> expressions;
    private final List<Step> subqueries;
    private final Set<Slot> outerSlots;

    Step(Label label, List<Step> inputs, Collection<Slot> output, List<Expression> expressions) {
        this.label = label;
        this.inputs = inputs;
        this.output = ImmutableSet.copyOf(output);
        this.expressions = expressions;
        this.subqueries = expressions.stream()
                .flatMap(expression -> expression.subqueries().stream())
                .map(Expression.Subquery::plan)
                .toList();
        Set<Slot> outer = Expressions.slots(expressions);
        inputs.forEach(input -> outer.removeIf(input.output::contains));
        inputs.forEach(input -> outer.addAll(input.outerSlots));
        this.outerSlots = ImmutableSet.copyOf(outer);
    }

    /** One method for each kind of step, and no default, so that javac lists every place that must know a new kind. */
    public interface Visitor<R> {
        R scan(Scan step);

        R reuse(Reuse step);

        R filter(Filter step);

        R project(Project step);

        R join(Join step);

        R bloomSemiJoin(BloomSemiJoin step);

        R aggregate(Aggregate step);

        R window(Windowing step);

        R sort(Sorting step);

        R limit(Limit step);

        R union(Union step);

        R explode(Explode step);

        R transform(Transform step);

        R boundary(Boundary step);

        R materialize(Materialize step);
    }

    public abstract <R> R accept(Visitor<R> visitor);

    /** This step with each of its own parts passed through the mapper. */
    public abstract Step map(Mapper mapper);

    /** The output columns by which Spark may move a filter from above this step to below its work. */
    public abstract Set<Slot> filterable();

    public final Label label() {
        return label;
    }

    public final List<Step> inputs() {
        return inputs;
    }

    public final List<Slot> output() {
        return output.asList();
    }

    public final Set<Slot> outputSet() {
        return output;
    }

    /** Whether the output has every column that the expression reads. */
    public final boolean provides(Expression expression) {
        return output.containsAll(expression.slots());
    }

    public final List<Expression> expressions() {
        return expressions;
    }

    /** The plans of the subqueries in this step's expressions. */
    public final List<Step> subqueries() {
        return subqueries;
    }

    /** The inputs and the subqueries; of a {@link Reuse}, the part that it reads. */
    public List<Step> children() {
        return subqueries.isEmpty() ? inputs : Plans.concat(inputs, subqueries);
    }

    /** The columns that this step and those below it read but do not define: those of an enclosing query. */
    public final Set<Slot> outerSlots() {
        return outerSlots;
    }

    public final boolean isCorrelated() {
        return !outerSlots.isEmpty();
    }

    /** The columns that this step's expressions may read. */
    public final List<Slot> inputSlots() {
        return inputs.stream().flatMap(input -> input.output().stream()).toList();
    }

    /** The columns that this step computes row by row or groups by, in terms of one of its inputs. */
    public Map<Slot, Expression> definitionsIn(Step input) {
        return Map.of();
    }

    /** An expression over the output, in terms of one input; empty where that lacks a column or the result would be too large. */
    public final Optional<Expression> restatedIn(Step input, Expression expression) {
        return expression.inlined(definitionsIn(input)).filter(input::provides);
    }

    /** The same for all of the expressions or none. */
    public final Optional<List<Expression>> restatedIn(Step input, List<Expression> all) {
        return Optional.of(all.stream()
                        .flatMap(one -> restatedIn(input, one).stream())
                        .toList())
                .filter(restated -> restated.size() == all.size());
    }

    /** Where no input changes, the step stays the same object, and so keeps its estimates. */
    public final Step mapInputs(UnaryOperator<Step> change) {
        List<Step> changed = new ArrayList<>();
        for (Step input : inputs) {
            changed.add(change.apply(input));
        }
        return changed.equals(inputs)
                ? this
                : map(new Mapper(
                        same -> same, input -> changed.get(inputs.indexOf(input)), same -> same, same -> same));
    }

    public final Step mapExpressions(UnaryOperator<Expression> change) {
        return map(new Mapper(same -> same, same -> same, change, same -> same));
    }

    public final Step withLabel(Label other) {
        return other.equals(label) ? this : map(new Mapper(old -> other, same -> same, same -> same, same -> same));
    }

    @Override
    public final String toString() {
        return label.toString();
    }

    /** What to do to each part of a step. {@code slot} sees the slots that the step defines. */
    public record Mapper(
            UnaryOperator<Label> label,
            UnaryOperator<Step> input,
            UnaryOperator<Expression> expression,
            UnaryOperator<Slot> slot) {
        List<Slot> slots(List<Slot> slots) {
            return slots.stream().map(slot).toList();
        }

        List<Output> outputs(List<Output> outputs) {
            return outputs.stream()
                    .map(o -> new Output(slot.apply(o.slot()), expression.apply(o.value())))
                    .toList();
        }

        List<SortKey> order(List<SortKey> keys) {
            return keys.stream()
                    .map(key -> new SortKey(expression.apply(key.value()), key.direction()))
                    .toList();
        }
    }
}
