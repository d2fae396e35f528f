package dev.stepwise.core.planner.estimate;

import dev.stepwise.core.decision.Evidence;
import dev.stepwise.core.plan.Boundary;
import dev.stepwise.core.plan.Explode;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Formula;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.stats.Count;
import java.util.List;
import java.util.Optional;

/** How many rows an explode makes of each. */
record ListLengths(Estimator estimator) {
    private static final double GUESSED = 4;

    /** A range join's bins are about as wide as its extents. */
    private static final double BINS_OF_AN_EXTENT = 2;

    Optional<Count> rows(Explode step) {
        return rows(step.input(), step.list());
    }

    /** Of any of Spark's other generators. A user's own is guessed at. */
    Optional<Count> rows(Boundary generator) {
        Step input = generator.inputs().get(0);
        return rows(input, generator.operator().generatedList(input).orElse(Expressions.TRUE));
    }

    private Optional<Count> rows(Step input, Expression exploded) {
        Expression source = asLongAs(exploded);
        Optional<Double> stored = ScanTrace.of(input, List.of(source))
                .flatMap(trace -> trace.expressions().get(0) instanceof Expression.Ref list
                        ? estimator.source(trace.scan()).listLength(list.slot())
                        : Optional.empty());
        Optional<Double> known = stored.or(() -> computed(input, source));
        double length = known.orElse(GUESSED);
        // The length is an average over empty lists too, which Spark has a filter for.
        Optional<Count> lists = ScanTrace.ofFilteredScan(input, List.of())
                .filter(any -> stored.isPresent())
                .map(trace -> new ScanTrace(
                        trace.scan(),
                        trace.sampleFilters().stream()
                                .filter(test -> !test.slots().equals(exploded.slots()))
                                .toList(),
                        List.of()))
                .map(estimator::rows)
                .orElseGet(() -> estimator.rows(input));
        return lists.map(rows -> new Count(
                rows.expected() * length,
                rows.high() * length * (known.isPresent() ? 1.5 : 10),
                Count.UNBOUNDED,
                rows.evidence().weaker(known.isPresent() ? Evidence.SAMPLE : Evidence.GUESS)));
    }

    /** The list that an outer or a numbered explode, or a map of its elements, takes its length from. */
    private static Expression asLongAs(Expression list) {
        if (list.is(Scalar.CASE) || list.is(Scalar.LIST_ZIP)) {
            return asLongAs(list.argument(1));
        }
        return list instanceof Expression.Apply apply
                        && apply.operator() instanceof Operator.ForEach each
                        && each.gives() == Operator.ForEach.Gives.VALUES
                ? asLongAs(list.argument(0))
                : list;
    }

    private Optional<Double> computed(Step rows, Expression list) {
        if (list.is(Scalar.LIST)) {
            return Optional.of((double) list.arguments().size());
        }
        if (list.is(Scalar.LIST_DISTINCT)) {
            return computed(rows, list.argument(0)).map(length -> (length + 1) / 2);
        }
        if (list.is(Scalar.SEQUENCE)) {
            return Optional.of(BINS_OF_AN_EXTENT);
        }
        if (list instanceof Expression.Ref && rows instanceof Project project) {
            return project.restatedIn(project.input(), list).flatMap(below -> computed(project.input(), below));
        }
        Optional<Expression> length = list.is(Scalar.SPLIT)
                ? Optional.of(Scalar.SIZE.of(Type.Atom.INT, list))
                : Formula.of(list).flatMap(formula -> formula.listLength(list.arguments()));
        return length.flatMap(value ->
                value instanceof Expression.Literal literal && literal.value() instanceof Long elements
                        ? Optional.of(elements.doubleValue())
                        : estimator
                                .positions(rows, List.of(value), List.of())
                                .map(lengths -> Math.max(
                                        1,
                                        lengths.of(0)
                                                        .filter(Double::isFinite)
                                                        .map(Math::abs)
                                                        .sum()
                                                / lengths.rows())));
    }
}
