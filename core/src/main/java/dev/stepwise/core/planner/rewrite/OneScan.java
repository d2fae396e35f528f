package dev.stepwise.core.planner.rewrite;

import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Aggregation;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.planner.estimate.ScanTrace;
import dev.stepwise.core.planner.property.Demands;
import dev.stepwise.core.planner.property.RequiredColumns;
import dev.stepwise.core.stats.Count;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Computes aggregates that differ only in their tables' filters and in their calls as one, whose calls each count their own rows.
 *
 * <pre>{@code
 * Cross join                       =>  Aggregate sum(v if p), sum(v if q)
 *   Aggregate sum(v) of a where p        Filter p or q
 *   Aggregate sum(v) of a where q          a
 * }</pre>
 */
final class OneScan implements WholePlanRule {
    /** Of the rows that they read apart. */
    private static final double MOST_READ = 0.75;

    @Override
    public Stream<Step> alternatives(Step plan, RuleContext context) {
        Shapes shapes = Shapes.apartFromFilters();
        List<List<Aggregate>> alike = Plans.ownSteps(plan).stream()
                .flatMap(step -> step instanceof Aggregate groups && canMerge(groups, context)
                        ? Stream.of(groups)
                        : Stream.empty())
                .collect(Collectors.groupingBy(
                        groups ->
                                List.of(shapes.of(groups.input()), groups.keys().size()),
                        LinkedHashMap::new,
                        Collectors.toList()))
                .values()
                .stream()
                .filter(copies -> copies.size() > 1 && context.readsMany(copies.get(0)))
                .toList();
        if (alike.isEmpty()) {
            return Stream.empty();
        }
        RequiredColumns required = RequiredColumns.of(plan, context.needed());
        Demands demands = context.properties().demands(plan);
        return alike.stream()
                .filter(copies -> copies.stream()
                        .allMatch(copy ->
                                context.properties().failingWork(copy.input(), required.from(copy.input())) == 0))
                .flatMap(copies -> MergedAggregates.of(copies, required, demands)
                        .filter(merged -> rowsRead(merged.total(), context)
                                <= MOST_READ
                                        * copies.stream()
                                                .mapToDouble(copy -> rowsRead(copy, context))
                                                .sum())
                        .stream())
                .flatMap(merged -> merged
                        .inPlaceOfProduct(plan)
                        .or(() -> merged.inPlaceOfSubqueries(plan))
                        .or(() -> merged.branches().inPlaceOfUnion(plan))
                        .or(() -> new JoinedAggregates(merged).in(plan))
                        .or(() -> merged.shared(plan, context))
                        .stream());
    }

    /** A scan's cost counts all of its table, but filters of partition columns may leave each copy files of its own. */
    private static double rowsRead(Step step, RuleContext context) {
        return ScanTrace.filtersOfScans(step).entrySet().stream()
                .mapToDouble(scan -> context.estimator()
                        .source(scan.getKey())
                        .rows(scan.getValue())
                        .map(Count::expected)
                        .orElse(0.0))
                .sum();
    }

    private static boolean canMerge(Aggregate groups, RuleContext context) {
        return groups.label().isOpen()
                && groups.groupingSets().isEmpty()
                && !groups.isCorrelated()
                && Output.values(groups.calls()).stream()
                        .allMatch(call -> call.is(Aggregation.class)
                                && call.isDeterministic()
                                && !call.type().isNested())
                && Output.values(groups.keys()).stream().allMatch(Expression::isMovable)
                && context.properties().isExact(Output.values(groups.keys()), groups)
                && context.properties().mayReadTwice(groups.input());
    }

    @Override
    public double leastGain() {
        return 0.05;
    }
}
