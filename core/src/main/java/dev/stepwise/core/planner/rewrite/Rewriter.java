package dev.stepwise.core.planner.rewrite;

import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.planner.Environment;
import dev.stepwise.core.planner.cost.Costs;
import dev.stepwise.core.planner.estimate.Estimator;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Applies each rule in turn to every step, keeping an alternative only where it is clearly cheaper. */
public final class Rewriter {
    /** Those that shrink a join's inputs come before those that deal with the skew which is left. */
    private static final List<Rule> RULES = List.of(
            new OrderJoins(),
            new FilterByOtherSide(),
            new AggregateBeforeJoin(),
            new SeparateDistinctCounts(),
            new WindowAsJoin(),
            new FirstRowByAggregate(),
            new BroadcastOuterSide(),
            new NullKeysAroundJoin(),
            new HotKeysApart(),
            new SpreadExplodingKeys());

    /** Estimates are rough, so a small gain is not worth a plan that the user did not write. */
    private static final double CLEARLY_CHEAPER = 0.9;

    private Rewriter() {}

    public static Step apply(Step plan, Estimator estimator, Environment environment) {
        Costs costs = new Costs(estimator, environment);
        Step rewritten = plan;
        for (Rule rule : RULES) {
            rewritten = whole(rule, rewritten, costs);
        }
        return rewritten;
    }

    private static Step whole(Rule rule, Step plan, Costs costs) {
        return Plans.isCorrelated(plan)
                ? plan
                : visit(rule, plan, new Site(costs, Set.copyOf(plan.output()), List.of()));
    }

    /** Parts first, so that a rule sees what it has already made of them. */
    private static Step visit(Rule rule, Step original, Site site) {
        Set<Step> parts = Collections.newSetFromMap(new IdentityHashMap<>());
        parts.addAll(rule.parts(original, site));
        Step step = withPartsVisited(rule, original, site, parts);
        List<Step> alternatives = rule.alternatives(step, site).toList();
        Step best = step;
        double least = alternatives.isEmpty() ? 0 : site.costs().of(step, site.needed()) * CLEARLY_CHEAPER;
        for (Step alternative : alternatives) {
            double cost = site.costs().of(alternative, site.needed());
            if (cost < least) {
                best = alternative;
                least = cost;
            }
        }
        return best;
    }

    /** A step that nothing changed stays the same object, and so keeps its estimates. */
    @SuppressWarnings("ReferenceEquality")
    private static Step withPartsVisited(Rule rule, Step step, Site site, Set<Step> parts) {
        Step rebuilt = step.mapInputs(input -> parts.contains(input)
                ? visit(rule, input, site.below(step, input))
                : withPartsVisited(rule, input, site.below(step, input), parts));
        boolean unchanged = IntStream.range(0, step.inputs().size())
                .allMatch(i -> rebuilt.inputs().get(i) == step.inputs().get(i));
        return Plans.mapSubqueries(unchanged ? step : rebuilt, subquery -> whole(rule, subquery, site.costs()));
    }
}
