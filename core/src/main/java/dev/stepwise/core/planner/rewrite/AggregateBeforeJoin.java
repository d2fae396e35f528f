package dev.stepwise.core.planner.rewrite;

import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Join.Side;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Quantities;
import dev.stepwise.core.plan.Rewrite;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Aggregation;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.plan.type.NumberTypes;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.stats.Count;
import dev.stepwise.core.stats.KeyStats;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Aggregates one side of a join, or both, by the columns that the join and the final groups need. Each partial row then
 * stands for as many rows as it counted, by which the other side's sums and counts are multiplied.
 */
final class AggregateBeforeJoin implements Rule {

    @Override
    public Stream<Step> alternatives(Step step, RuleContext context) {
        if (!(step instanceof Aggregate aggregate) || !aggregate.groupingSets().isEmpty()) {

            return Stream.empty();
        }
        Aggregate direct = throughProjections(aggregate);
        if (!(direct.input() instanceof Join join)
                || !join.label().isOpen()
                || (join.kind() != Join.Kind.INNER && join.kind() != Join.Kind.LEFT)
                || Plans.concat(direct.expressions(), join.expressions()).stream()
                        .anyMatch(value -> !value.isDeterministic())) {
            return Stream.empty();
        }
        return Stream.of(List.of(Side.LEFT), List.of(Side.RIGHT), List.of(Side.LEFT, Side.RIGHT))
                .flatMap(sides -> rewritten(direct, join, sides, context).stream());
    }

    private static Aggregate throughProjections(Aggregate aggregate) {
        if (!(aggregate.input() instanceof Project project)
                || project.label().hold().isPresent()
                || project.restatedIn(project.input(), aggregate.expressions()).isEmpty()) {
            return aggregate;
        }
        return throughProjections((Aggregate) aggregate.map(new Step.Mapper(
                same -> same,
                input -> project.input(),
                e -> e.substitute(project.definitionsIn(project.input())),
                same -> same)));
    }

    private static Optional<Step> rewritten(Aggregate aggregate, Join join, List<Side> sides, RuleContext context) {
        Set<Slot> kept = Expressions.slots(Plans.concat(Output.values(aggregate.keys()), join.expressions()));
        List<PartialAggregate> partials = sides.stream()
                .map(side -> new PartialAggregate(
                        join.input(side), kept, join.kind() == Join.Kind.LEFT && side == Side.RIGHT))
                .toList();
        if (!partials.stream().allMatch(partial -> shrinks(partial, context))) {
            return Optional.empty();
        }
        List<Output> calls = new ArrayList<>();
        List<Output> results = new ArrayList<>();
        for (Output call : aggregate.calls()) {
            Optional<Expression> merged = merged(call.value(), partials);
            if (merged.isEmpty()) {
                return Optional.empty();
            }
            Output total = Output.of(merged.get());
            Expression value = Expressions.fit(total.slot().ref(), call.slot().type(), "a sum");
            calls.add(total);
            results.add(new Output(
                    call.slot(),
                    call.value().is(Aggregation.COUNT)
                            ? Scalar.COALESCE.of(Type.Atom.LONG, value, Expressions.literal(0))
                            : value));
        }
        Join smaller = join;
        Map<Slot, Expression> renamed = new HashMap<>();
        for (int i = 0; i < sides.size(); i++) {
            PartialAggregate partial = partials.get(i);
            String reason = "the " + sides.get(i) + " side's " + Quantities.count(context.rows(partial.input()))
                    + " rows become about " + Quantities.count(groups(partial, context));
            smaller = smaller.with(
                    sides.get(i),
                    partial.step(aggregate
                            .label()
                            .part(sides.get(i) + " side")
                            .rewritten(Rewrite.Kind.AGGREGATE_BEFORE_JOIN, reason)));
            partial.keys()
                    .forEach(key -> key.value()
                            .slots()
                            .forEach(slot -> renamed.put(slot, key.slot().ref())));
        }
        Step joined = smaller.mapExpressions(condition -> condition.substitute(renamed));
        Step total = new Aggregate(aggregate.label(), aggregate.input(), aggregate.keys(), calls)
                .mapExpressions(e -> e.substitute(renamed))
                .mapInputs(input -> joined);
        return Optional.of(new Project(
                aggregate.label().helper(),
                total,
                Plans.concat(Output.passing(Output.slots(aggregate.keys())), results)));
    }

    private static boolean shrinks(PartialAggregate partial, RuleContext context) {
        // Without keys, an empty side would still give one row.
        return !partial.keys().isEmpty()
                && context.properties().isExact(Output.values(partial.keys()), partial.input())
                && groups(partial, context) < context.rows(partial.input()) / 2;
    }

    private static double groups(PartialAggregate partial, RuleContext context) {
        return context.estimator()
                .keys(partial.input(), Output.values(partial.keys()))
                .map(KeyStats::distinct)
                .orElse(Count.UNBOUNDED);
    }

    /** The call over the joined partial rows; empty where it cannot be split. */
    private static Optional<Expression> merged(Expression call, List<PartialAggregate> partials) {
        if (Stream.of(Aggregation.COUNT, Aggregation.SUM, Aggregation.MIN, Aggregation.MAX)
                .noneMatch(call::is)) {
            return Optional.empty();
        }
        Optional<PartialAggregate> owner = partials.stream()
                .filter(partial -> !Collections.disjoint(partial.input().outputSet(), call.slots()))
                .findFirst();
        Optional<Expression> each = owner.isPresent() ? owner.get().of(call) : Optional.of(ofOneRow(call));
        if (call.is(Aggregation.MIN) || call.is(Aggregation.MAX)) {
            return each.map(value -> call.mapArguments(argument -> value));
        }
        for (PartialAggregate partial : partials) {
            if (!owner.equals(Optional.of(partial))) {
                each = each.flatMap(value -> times(value, partial.weight()));
            }
        }
        return each.map(value -> Aggregation.SUM.of(NumberTypes.total(value.type()), value));
    }

    private static Expression ofOneRow(Expression call) {
        if (!call.is(Aggregation.COUNT)) {
            return call.argument(0);
        }
        return call.arguments().isEmpty()
                ? Expressions.literal(1)
                : Expressions.choose(
                        Expressions.test(Scalar.IS_NULL, call.argument(0)),
                        Expressions.literal(0),
                        Expressions.literal(1));
    }

    private static Optional<Expression> times(Expression value, Expression weight) {
        if (value.equals(Expressions.literal(1))) {
            return Optional.of(weight);
        }
        if (value.type() instanceof Type.Decimal decimal) {
            Type.Decimal count = NumberTypes.asDecimal(Type.Atom.LONG);
            Type.Decimal product =
                    NumberTypes.boundedExactly(NumberTypes.unboundedProduct(decimal, count), decimal, count);
            return Optional.of(Scalar.TIMES.of(product, value, Scalar.CAST.of(count, weight)));
        }
        Type type = NumberTypes.total(value.type());
        return Optional.of(Scalar.TIMES.of(type, Scalar.CAST.of(type, value), Scalar.CAST.of(type, weight)));
    }
}
