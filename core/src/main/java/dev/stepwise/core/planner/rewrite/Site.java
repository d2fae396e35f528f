package dev.stepwise.core.planner.rewrite;

import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Label;
import dev.stepwise.core.plan.Limit;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Shared;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.Transform;
import dev.stepwise.core.plan.Windowing;
import dev.stepwise.core.plan.expr.Aggregation;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Frame;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.plan.expr.Ranking;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.planner.cost.Costs;
import dev.stepwise.core.planner.estimate.Estimator;
import dev.stepwise.core.planner.estimate.Needs;
import dev.stepwise.core.planner.estimate.RuntimePruning;
import dev.stepwise.core.stats.Count;
import dev.stepwise.core.stats.Width;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Where in a plan a rule is applied, and what is legal there.
 *
 * @param needed the step's columns that are read above it
 * @param conditions those of the filters and joins above, in terms of the step's columns; Spark may push them down into it
 * @param prunesPartitions whether the query joins by a partition column, so that Spark may prune files while it runs
 */
record Site(Costs costs, Set<Slot> needed, List<Expression> conditions, boolean prunesPartitions) {

    /** Keeps a plan from doubling with each rule that is applied above the last. */
    private static final int MOST_COPIED_STEPS = 30;

    /** Fewer rows gain less from a quicker operator than its longer code takes to compile. */
    private static final double MANY_ROWS = 20_000;

    static Site atTopOf(Step plan, Costs costs) {
        RuntimePruning pruning =
                new RuntimePruning(costs.estimator(), costs.environment().broadcastThreshold());
        boolean prunes = Plans.steps(plan).stream()
                .anyMatch(step -> step instanceof Join join
                        && Stream.of(Join.Side.values()).anyMatch(side -> pruning.isPartitioned(join, side)));
        return new Site(costs, Set.copyOf(plan.output()), List.of(), prunes);
    }

    Estimator estimator() {
        return costs.estimator();
    }

    int cores() {
        return costs.environment().cores();
    }

    double rows(Step step) {
        return estimator().rows(step).map(Count::expected).orElse(0.0);
    }

    double largestScan(Step step) {
        return Plans.steps(step).stream()
                .filter(Scan.class::isInstance)
                .mapToDouble(this::rows)
                .max()
                .orElse(0);
    }

    /** This asks for no sample. */
    boolean readsMany(Step step) {
        return largestScan(step) >= MANY_ROWS;
    }

    Site below(Step step, Step input) {
        if (step instanceof Shared) {
            // Every copy must be rewritten alike, whatever stands above it.
            return new Site(costs, Needs.ofInput(step, input, needed), List.of(), prunesPartitions);
        }
        Map<Slot, Expression> definitions = step.definitionsIn(input);
        Stream<Expression> own = step instanceof Filter || step instanceof Join
                ? Expressions.conjuncts(step.expressions().get(0)).stream()
                : Stream.empty();
        // Most steps only pass columns on, and restating every condition at each of them is much of a long plan's time.
        boolean computes = definitions.entrySet().stream()
                .anyMatch(column -> !column.getValue().equals(column.getKey().ref()));
        Stream<Expression> above = computes
                ? conditions.stream().map(test -> test.substitute(definitions)).filter(Site::readsColumns)
                : conditions.stream();
        return new Site(
                costs,
                Needs.ofInput(step, input, needed),
                Stream.concat(above, own.filter(Site::readsColumns)).toList(),
                prunesPartitions);
    }

    private static boolean readsColumns(Expression test) {
        return !test.slots().isEmpty();
    }

    /** Whether a condition above could throw once it is pushed to a place where it sees all these inputs together. */
    boolean failsAcross(List<Step> inputs) {
        return conditions.stream()
                .anyMatch(test -> test.canFail()
                        && inputs.stream()
                                        .filter(input -> !Collections.disjoint(input.output(), test.slots()))
                                        .count()
                                > 1);
    }

    /** A step that the user has tuned stays as it is written. */
    static boolean isOpen(Step step) {
        return step.label().tuning().isEmpty();
    }

    static Label noted(Label label, String rule, String reason) {
        return label.rewritten(rule + ": " + reason);
    }

    /** Whether the step may be read twice: it gives the same rows each time, and is small enough to copy. */
    boolean isRepeatable(Step plan) {
        List<Step> steps = Plans.steps(plan);
        return steps.size() <= MOST_COPIED_STEPS
                && steps.stream().allMatch(step -> {
                    if (step instanceof Scan scan) {
                        return estimator().source(scan).traits().repeatable();
                    }
                    return !(step instanceof Limit || step instanceof Transform)
                            && !(step instanceof Windowing window
                                    && window.frame().unit() == Frame.Unit.ROWS)
                            && step.expressions().stream()
                                    .noneMatch(e -> e.isOpaque() || e.nodes().anyMatch(Site::dependsOnOrder))
                            && !(step instanceof Aggregate aggregate
                                    && !isExact(Output.values(aggregate.keys()), aggregate.input()));
                });
    }

    private static boolean dependsOnOrder(Expression node) {
        boolean ties = node.is(Ranking.class) && !node.is(Ranking.RANK) && !node.is(Ranking.DENSE_RANK);
        return ties
                || (node.is(Aggregation.class)
                        && (node.type().isFloating() || node.type().isNested()));
    }

    /** Whether equal values of these expressions are identical. That is not so of 0.0 and -0.0, nor under a collation. */
    boolean isExact(Collection<Expression> values, Step over) {
        return values.stream()
                .map(Expression::type)
                .noneMatch(
                        type -> type.isFloating() || type.isNested() || (Width.isText(type) && !hasPlainStrings(over)));
    }

    boolean canHash(List<Expression> key, Step over) {
        return !key.isEmpty()
                && isExact(key, over)
                && key.stream().allMatch(part -> Operator.AmongKeys.canHash(part.type()) && !part.canFail());
    }

    private boolean hasPlainStrings(Step plan) {
        return Plans.steps(plan).stream()
                .allMatch(step -> step instanceof Scan scan
                        ? estimator().source(scan).traits().plainStrings()
                        : !(step instanceof Transform)
                                && step.expressions().stream()
                                        .flatMap(Expression::nodes)
                                        .noneMatch(node -> node.is(Operator.SparkColumn.class)));
    }
}
