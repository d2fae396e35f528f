package dev.stepwise.core.planner.rewrite;

import dev.stepwise.core.decision.Rewrite.Kind;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.planner.cost.Costs;
import dev.stepwise.core.planner.cost.Scenario;
import dev.stepwise.core.planner.estimate.SparkSizes;
import dev.stepwise.core.planner.normalize.InferNotNull;
import dev.stepwise.core.planner.normalize.PruneColumns;
import dev.stepwise.core.planner.property.PlanProperties;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Applies each rule in turn to every step, keeping an alternative only where it is clearly cheaper, and no dearer at either end of the estimates. */
public final class Rewriter {
    /** A rule runs unless all of its kinds of rewrite are turned off. */
    private record Entry(Rule rule, List<Kind> kinds) {}

    /** This may lift restrictions. */
    private static final List<Entry> FIRST = List.of(entry(new ComputeLate(), Kind.COMPUTE_LATE));

    /** These compute nothing that the query does not, and see the copies of a repeated step while they are still alike. */
    private static final List<Entry> BEFORE_PRUNING = List.of(
            entry(new SearchBeforeMatching(), Kind.SEARCH_BEFORE_MATCHING),
            entry(new DropImpliedSemiJoin(), Kind.SEMI_JOIN_REDUCTION),
            entry(new UnmatchedAsAntiJoin(), Kind.UNMATCHED_AS_ANTI_JOIN),
            // Copies with different filters might get different orders, and no order reaches across an aggregate.
            entry(new ShareRepeatedSteps(/* groupsOnly= */ true), Kind.COMPUTE_ONCE),
            entry(new OneScan(), Kind.ONE_SCAN),
            entry(new OnePass(), Kind.ONE_PASS),
            entry(new OrderJoins(), Kind.ORDER_JOINS),
            entry(new ShareRepeatedSteps(/* groupsOnly= */ false), Kind.COMPUTE_ONCE));

    /** Those that shrink a join's inputs come before those that deal with the skew which is left. */
    private static final List<Entry> AFTER_PRUNING = List.of(
            entry(new JoinEachAlternative(), Kind.JOIN_EACH_ALTERNATIVE),
            entry(new NotInAsAntiJoin(), Kind.NOT_IN_AS_ANTI_JOIN),
            entry(new DistinctKeysFirst(), Kind.DISTINCT_KEYS_FIRST),
            entry(new FilterByOtherSide(), Kind.SEMI_JOIN_REDUCTION, Kind.BLOOM_FILTER),
            entry(new AggregateBeforeJoin(), Kind.AGGREGATE_BEFORE_JOIN),
            entry(new GroupFinelyFirst(), Kind.GROUP_FINELY_FIRST),
            entry(new SeparateDistinctCounts(), Kind.SEPARATE_DISTINCT_COUNTS),
            entry(new RepeatedKeysApart(), Kind.REPEATED_KEYS_APART),
            entry(new OrderWindows(), Kind.ORDER_WINDOWS),
            entry(new WindowAsJoin(), Kind.WINDOW_AS_JOIN),
            entry(new FirstRowByAggregate(), Kind.FIRST_ROW_BY_AGGREGATE),
            entry(new WindowInRanges(), Kind.WINDOW_IN_RANGES),
            entry(new MovingFrames(), Kind.MOVING_FRAMES),
            entry(new BroadcastOuterSide(), Kind.BROADCAST_OUTER_SIDE),
            entry(new NullKeysAroundJoin(), Kind.NULL_KEYS_AROUND_JOIN),
            entry(new HotKeysApart(), Kind.HOT_KEYS_APART),
            entry(new SpreadExplodingKeys(), Kind.SPREAD_EXPLODING_KEYS),
            // No rule may copy the bins, whose width comes from a subquery.
            entry(new RangesInBins(), Kind.RANGES_IN_BINS),
            entry(new SumInIntegers(), Kind.SUM_IN_INTEGERS),
            entry(new OneParse(), Kind.ONE_PARSE));

    /** Costs within this factor of each other cannot be told apart. */
    private static final double AS_GOOD = 1.02;

    private final Costs costs;
    private final PlanProperties properties;
    private final SparkSizes spark;

    public Rewriter(Costs costs, PlanProperties properties, SparkSizes spark) {
        this.costs = costs;
        this.properties = properties;
        this.spark = spark;
    }

    /** The plan must have its restrictions. */
    public Step apply(Step plan) {
        boolean prunesPartitions = Plans.steps(plan).stream()
                .anyMatch(step -> step instanceof Join join
                        && Stream.of(Join.Side.values()).anyMatch(side -> spark.isPartitioned(join, side)));
        RuleContext context = new RuleContext(costs, properties, new PlanGrowth(), Set.of(), prunesPartitions);
        Step late = applied(FIRST, plan, context);
        Step ordered = applied(BEFORE_PRUNING, late.equals(plan) ? plan : properties.withRestrictions(late), context);
        Step explicit = InferNotNull.apply(PruneColumns.apply(ordered), properties);
        return applied(AFTER_PRUNING, properties.withRestrictions(explicit), context);
    }

    private static Entry entry(Rule rule, Kind... kinds) {
        return new Entry(rule, List.of(kinds));
    }

    private static Step applied(List<Entry> rules, Step plan, RuleContext context) {
        Step rewritten = plan;
        for (Entry entry : rules) {
            if (entry.kinds().stream().anyMatch(context.environment()::allows)) {
                rewritten = Plans.mapParts(rewritten, part -> whole(entry.rule(), part, context));
            }
        }
        return rewritten;
    }

    private static Step whole(Rule rule, Step plan, RuleContext context) {
        return plan.isCorrelated() ? plan : visit(rule, plan, context.atTopOf(plan));
    }

    /** Operands first, so that a rule sees what it has already made of them. */
    private static Step visit(Rule rule, Step original, RuleContext context) {
        Step step = withOperandsVisited(rule, original, context, Set.copyOf(rule.operands(original, context)));
        if (!rule.mayChange(step.label())) {
            return step;
        }
        List<Step> alternatives = rule.alternatives(step, context)
                .filter(alternative -> context.growth().allows(step, alternative))
                .toList();
        if (rule.alwaysPays() || alternatives.isEmpty()) {
            return alternatives.isEmpty() ? step : alternatives.get(0);
        }
        double least = context.cost(step, Scenario.EXPECTED) * (1 - rule.leastGain());
        return alternatives.stream()
                .filter(alternative -> context.cost(alternative, Scenario.EXPECTED) < least)
                .sorted(Comparator.comparingDouble(alternative -> context.cost(alternative, Scenario.EXPECTED)))
                .filter(alternative -> Stream.of(Scenario.LOW, Scenario.HIGH)
                        .allMatch(scenario ->
                                context.cost(alternative, scenario) <= context.cost(step, scenario) * AS_GOOD))
                .findFirst()
                .map(best -> rule.repeats() ? visit(rule, best, context) : best)
                .orElse(step);
    }

    private static Step withOperandsVisited(Rule rule, Step step, RuleContext context, Set<Step> operands) {
        Step rebuilt = step.mapInputs(input -> operands.contains(input)
                ? visit(rule, input, context.below(step, input))
                : withOperandsVisited(rule, input, context.below(step, input), operands));
        return Plans.mapSubqueries(rebuilt, subquery -> whole(rule, subquery, context));
    }
}
