package dev.stepwise.core.plan;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Slot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Walks and copies whole plans. Every walk enters subqueries. */
public final class Plans {
    private Plans() {}

    /** Every step, inputs before the steps that read them. */
    public static List<Step> steps(Step plan) {
        List<Step> steps = new ArrayList<>();
        collect(plan, steps);
        return steps;
    }

    private static void collect(Step step, List<Step> steps) {
        step.inputs().forEach(input -> collect(input, steps));
        step.subqueries().forEach(subquery -> collect(subquery, steps));
        steps.add(step);
    }

    public static Step belowProjections(Step step) {
        return step instanceof Project project ? belowProjections(project.input()) : step;
    }

    /** Whether this very step is in the plan. */
    @SuppressWarnings("ReferenceEquality")
    public static boolean holds(Step plan, Step step) {
        return steps(plan).stream().anyMatch(other -> other == step);
    }

    /** Rebuilds the plan from its leaves, passing each step through {@code change}. */
    public static Step bottomUp(Step plan, UnaryOperator<Step> change) {
        UnaryOperator<Step> recurse = step -> bottomUp(step, change);
        return change.apply(mapSubqueries(plan.mapInputs(recurse), recurse));
    }

    /** Where no input changes, the step stays the same object, and so keeps its estimates. */
    @SuppressWarnings("ReferenceEquality")
    public static Step changeInputs(Step step, UnaryOperator<Step> change) {
        Step rebuilt = step.mapInputs(change);
        return IntStream.range(0, step.inputs().size())
                        .allMatch(i -> rebuilt.inputs().get(i) == step.inputs().get(i))
                ? step
                : rebuilt;
    }

    public static Step mapSubqueries(Step step, UnaryOperator<Step> change) {
        return step.subqueries().isEmpty() ? step : step.mapExpressions(e -> mapSubqueries(e, change));
    }

    public static Expression mapSubqueries(Expression expression, UnaryOperator<Step> change) {
        return expression instanceof Expression.Subquery subquery
                ? subquery.withPlan(change.apply(subquery.plan()))
                : expression.mapArguments(argument -> mapSubqueries(argument, change));
    }

    /** Passes each step's expressions through {@code change}, which must see to subqueries itself. */
    public static Step mapAllExpressions(Step plan, UnaryOperator<Expression> change) {
        return plan.mapInputs(input -> mapAllExpressions(input, change)).mapExpressions(change);
    }

    /** The same plan with slots of its own, so that it can stand in one tree with the original. */
    public static Step copy(Step plan) {
        Map<Slot, Slot> twins = new HashMap<>();
        steps(plan).forEach(step -> step.output().forEach(slot -> twins.computeIfAbsent(slot, Slot::twin)));
        return renamed(plan, twins, label -> label);
    }

    public static Step renamed(Step plan, Map<Slot, Slot> twins, UnaryOperator<Label> labels) {
        Map<Slot, Expression> refs = new HashMap<>();
        twins.forEach((slot, twin) -> refs.put(slot, twin.ref()));
        return bottomUp(
                plan,
                step -> step.map(new Step.Mapper(
                        labels, input -> input, e -> e.substitute(refs), slot -> twins.getOrDefault(slot, slot))));
    }

    /** The columns that a plan reads but does not define: those of the query that it is correlated with. */
    public static Set<Slot> outerSlots(Step plan) {
        Set<Slot> outer = Expressions.slots(plan.expressions());
        plan.inputSlots().forEach(outer::remove);
        plan.inputs().forEach(input -> outer.addAll(outerSlots(input)));
        return outer;
    }

    public static boolean isCorrelated(Step plan) {
        return !outerSlots(plan).isEmpty();
    }

    /** Numbers the steps that the user did not name and that would otherwise share a name. */
    public static Step named(Step plan) {
        Map<String, Integer> seen = new HashMap<>();
        return bottomUp(plan, step -> {
            Label label = step.label();
            int count = label.hidden() || label.userNamed() ? 1 : seen.merge(label.name(), 1, Integer::sum);
            return count == 1 ? step : step.withLabel(label.numbered(count));
        });
    }

    public static <T> List<T> concat(List<? extends T> first, List<? extends T> second) {
        return Stream.<T>concat(first.stream(), second.stream()).toList();
    }

    /** Each slot with the value at its position. */
    public static Map<Slot, Expression> pair(List<Slot> slots, List<Expression> values) {
        return IntStream.range(0, slots.size()).boxed().collect(Collectors.toUnmodifiableMap(slots::get, values::get));
    }
}
