package dev.stepwise.core.planner.rewrite;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.stepwise.core.decision.Rewrite;
import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.Copies;
import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Label;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Aggregation;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.planner.property.Demands;
import dev.stepwise.core.planner.property.RequiredColumns;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * One aggregate that has the values of several.
 *
 * @param columns for each of them, which of the total's columns each of its own is
 * @param present for each that has keys, the test of whether it has the group
 */
record MergedAggregates(Aggregate total, Map<Step, Map<Slot, Expression>> columns, Map<Step, Expression> present) {
    /** Of aggregates whose inputs have one shape {@link Shapes#apartFromFilters}. Empty unless their keys are the same. */
    static Optional<MergedAggregates> of(List<Aggregate> copies, RequiredColumns required, Demands demands) {
        Aggregate first = copies.get(0);
        Function<Aggregate, Map<Slot, Expression>> names = copy ->
                Plans.pair(copy.input().output(), Expressions.refs(first.input().output()));
        List<Output> keys = Output.values(first.keys()).stream().map(Output::of).toList();
        if (!copies.stream()
                .allMatch(copy -> Output.values(copy.keys()).stream()
                        .map(key -> key.substitute(names.apply(copy)))
                        .toList()
                        .equals(Output.values(keys)))) {
            return Optional.empty();
        }
        if (copies.stream().anyMatch(copy -> mayBeSparedAGroup(copy, demands))) {
            return Optional.empty();
        }
        return Widened.ofRows(
                        copies.stream().map(Aggregate::input).toList(),
                        first.label().helper())
                .map(rows -> {
                    OutputCollector calls = new OutputCollector();
                    // Written into each call, the tests would make methods that are too long for the JVM to compile.
                    OutputCollector marks = new OutputCollector();
                    Map<Step, Map<Slot, Expression>> columns = new HashMap<>();
                    Map<Step, Expression> present = new HashMap<>();
                    for (Aggregate copy : copies) {
                        // Spark drops the null keys of a join before it adds up their group, which might overflow.
                        List<Expression> tests = Plans.concat(
                                rows.tests().get(copies.indexOf(copy)),
                                copy.keys().stream()
                                        .filter(key ->
                                                demands.on(copy).nullTested().contains(key.slot())
                                                        && demands.nullsDropped(copy)
                                                                .contains(key.slot()))
                                        .map(key -> key.value()
                                                .substitute(names.apply(copy))
                                                .isNotNull())
                                        .toList());
                        UnaryOperator<Expression> column = call -> calls.column(
                                tests.isEmpty()
                                        ? call
                                        : Expressions.ofRowsWhere(marked(Expressions.and(tests), marks), call));
                        Map<Slot, Expression> own = new HashMap<>(
                                Plans.pair(Output.slots(copy.keys()), Expressions.refs(Output.slots(keys))));
                        copy.calls()
                                .forEach(call -> own.put(
                                        call.slot(),
                                        required.from(copy).contains(call.slot())
                                                ? column.apply(call.value().substitute(names.apply(copy)))
                                                : Expressions.nullOf(call.slot().type())));
                        columns.put(copy, own);
                        if (!keys.isEmpty()) {
                            present.put(
                                    copy,
                                    column.apply(Aggregation.COUNT.of(Type.Atom.LONG))
                                            .gt(Expressions.literal(0)));
                        }
                    }
                    Label label = first.label()
                            .rewritten(Rewrite.Kind.ONE_SCAN, copies.size() + " aggregates read the same tables");
                    return new MergedAggregates(
                            new Aggregate(
                                    label,
                                    Project.adding(label.helper(), rows.step(), marks.outputs()),
                                    keys,
                                    calls.outputs()),
                            columns,
                            present);
                })
                .filter(merged -> !merged.total.output().isEmpty());
    }

    /** Whether a call could fail on a null key's group that we must keep, and that Spark may drop first. */
    private static boolean mayBeSparedAGroup(Aggregate groups, Demands demands) {
        return Output.values(groups.calls()).stream().anyMatch(Expression::canFail)
                && Output.slots(groups.keys()).stream()
                        .filter(demands.on(groups).nullTested()::contains)
                        .anyMatch(key -> !demands.nullsDropped(groups).contains(key));
    }

    /** A number, since Spark's constraints double with each column that is itself a part of the rows' filter. */
    private static Expression marked(Expression test, OutputCollector marks) {
        return marks.column(Scalar.CAST.of(Type.Atom.INT, test)).eq(Expressions.intLiteral(1));
    }

    MergedBranches branches() {
        return new MergedBranches(total, columns, present);
    }

    /** Where the plan does nothing with the single rows of all of them but put them side by side, the total stands for that. */
    Optional<Step> inPlaceOfProduct(Step plan) {
        return Plans.ownSteps(plan).stream()
                .filter(step -> total.keys().isEmpty()
                        && step instanceof Join
                        && Plans.ownSteps(step).containsAll(columns.keySet()))
                .findFirst()
                .flatMap(product -> ofProduct(product)
                        .map(values -> Sharing.replaced(plan, Map.of(product, selected(product, total, values)))));
    }

    /** Where all of them are subqueries of one step, the total's row is put beside each of its rows. Spark would plan it once for each subquery. */
    Optional<Step> inPlaceOfSubqueries(Step plan) {
        return Plans.ownSteps(plan).stream()
                .filter(step -> total.keys().isEmpty()
                        && (step instanceof Project || step instanceof Filter)
                        && step.label().isOpen()
                        && !step.isCorrelated()
                        && step.subqueries().stream()
                                .filter(subquery -> ofProduct(subquery).isPresent())
                                .flatMap(subquery -> Plans.ownSteps(subquery).stream())
                                .toList()
                                .containsAll(columns.keySet()))
                .findFirst()
                .map(step -> Sharing.replaced(
                        plan, Map.of(step, Project.keeping(step.label().helper(), besideTotal(step), step.output()))));
    }

    private Step besideTotal(Step step) {
        return step.mapInputs(rows ->
                        new Join(total.label().part("beside each row"), Join.Kind.INNER, rows, total, Expressions.TRUE))
                .mapExpressions(value -> Expressions.replacingSubqueries(
                        value,
                        subquery -> ofProduct(subquery.plan())
                                .filter(any -> !subquery.exists())
                                .map(values ->
                                        values.get(subquery.plan().output().get(0)))
                                .orElse(subquery)));
    }

    private Optional<Map<Slot, Expression>> ofProduct(Step step) {
        if (step instanceof Project project && project.expressions().stream().allMatch(Expression::isDeterministic)) {
            return ofProduct(project.input())
                    .map(below -> Map.copyOf(Maps.transformValues(
                            Output.definitions(project.columns()), value -> value.substitute(below))));
        }
        if (step instanceof Join join
                && join.kind() == Join.Kind.INNER
                && join.condition().equals(Expressions.TRUE)
                && join.label().tuning().isEmpty()) {
            return ofProduct(join.left())
                    .flatMap(left -> ofProduct(join.right())
                            .map(right -> ImmutableMap.<Slot, Expression>builder()
                                    .putAll(left)
                                    .putAll(right)
                                    .build()));
        }
        return Optional.ofNullable(columns.get(step));
    }

    /** Each of them reads the total's rows. */
    Optional<Step> shared(Step plan, RuleContext context) {
        return Sharing.of(total, total.outputSet(), Set.of(), context)
                .filter(any -> context.growth().allowsCopies(plan, total, columns.size() - 1))
                .map(sharing -> Sharing.replaced(plan, Maps.toMap(columns.keySet(), copy -> {
                    Step reader = sharing.readerFor(Copies.of(total));
                    Map<Slot, Expression> names = Plans.pair(total.output(), Expressions.refs(reader.output()));
                    Step rows = Filter.of(
                            copy.label().helper(),
                            reader,
                            Stream.ofNullable(present.get(copy))
                                    .map(test -> test.substitute(names))
                                    .toList());
                    return selected(
                            copy,
                            rows,
                            Maps.transformValues(requireNonNull(columns.get(copy)), value -> value.substitute(names)));
                })));
    }

    private static Step selected(Step original, Step rows, Map<Slot, Expression> values) {
        return new Project(
                original.label().helper(),
                rows,
                original.output().stream()
                        .map(slot -> new Output(slot, requireNonNull(values.get(slot))))
                        .toList());
    }
}
