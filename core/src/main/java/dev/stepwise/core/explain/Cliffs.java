package dev.stepwise.core.explain;

import static java.util.stream.Collectors.toSet;

import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.Boundary;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Limit;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Quantities;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.Windowing;
import dev.stepwise.core.plan.expr.Aggregation;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.planner.estimate.Estimator;
import dev.stepwise.core.planner.property.JoinForms;
import dev.stepwise.core.planner.property.TopRanks;
import dev.stepwise.core.stats.Count;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Says where a plan still compares every pair, or sends many rows through one task. */
record Cliffs(Estimator estimator) {
    /** Some seconds of one core, as is the next. */
    private static final double MANY_PAIRS = 1e9;

    private static final double MANY_ROWS = 1e6;

    /** A partition of a window that holds this share of its rows keeps other cores waiting. */
    private static final double LARGE_SHARE = 0.25;

    List<String> in(Step plan) {
        List<Step> steps = Plans.steps(plan);
        Set<Step> cutShort = steps.stream()
                .flatMap(step -> TopRanks.cutShortBy(step).stream())
                .collect(toSet());
        return steps.stream()
                .filter(step -> !cutShort.contains(step))
                .flatMap(step ->
                        ofPairs(step)
                                .or(() -> inOneTask(step))
                                .map(words -> "'" + step.label().name() + "' " + words)
                                .stream())
                .distinct()
                .toList();
    }

    private Optional<String> ofPairs(Step step) {
        if (step instanceof Join join && JoinForms.ofNotIn(join).isPresent()) {
            return Optional.of(rows(join.right()))
                    .filter(rows -> rows >= MANY_ROWS)
                    .map(rows -> "is a NOT IN, for which Spark broadcasts about " + Quantities.count(rows) + " rows");
        }
        boolean keyless = step instanceof Join join
                ? join.keyPairs().isEmpty()
                : (step instanceof Boundary kept && kept.operator().testsEveryPair());
        double pairs = keyless ? rows(step.inputs().get(0)) * rows(step.inputs().get(1)) : 0;
        if (pairs < MANY_PAIRS) {
            return Optional.empty();
        }
        return Optional.of(
                step.expressions().equals(List.of(Expressions.TRUE))
                        ? "is a Cartesian product of about " + Quantities.count(pairs) + " pairs"
                        : "has no equality to join by, so a nested loop tests up to " + Quantities.count(pairs)
                                + " pairs");
    }

    private Optional<String> inOneTask(Step step) {
        double rows = step instanceof Windowing window
                ? ofLargestPartition(window)
                : step instanceof Aggregate total
                                && total.keys().isEmpty()
                                && Output.values(total.calls()).stream().anyMatch(Cliffs::keepsItsValues)
                        ? rows(total.input())
                        : step instanceof Limit ? rows(step) : 0;
        return Optional.of("sends about " + Quantities.count(rows) + " rows through a single task")
                .filter(any -> rows >= MANY_ROWS);
    }

    private double ofLargestPartition(Windowing window) {

        return estimator
                        .keys(window.input(), window.partition())
                        .map(keys -> keys.largestShare(window.partition().size() == 1))
                        .filter(share -> share >= LARGE_SHARE)
                        .orElse(0.0)
                * rows(window);
    }

    private static boolean keepsItsValues(Expression call) {
        return call.is(Aggregation.PERCENTILE) || call.is(Aggregation.COLLECT_LIST);
    }

    private double rows(Step step) {
        return estimator.rows(step).map(Count::expected).orElse(0.0);
    }
}
