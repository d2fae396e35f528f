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

/** Applies each rule in turn to every step, keeping an alternative only where it is clearly cheaper. */
public final class Rewriter {
    /** Those that shrink a join's inputs come before those that deal with the skew which is left. */
    private static final List<Rule> RULES = List.of(
            new KeepRuntimePruning(),
            new SearchBeforeMatching(),
            new OrderJoins(),
            new ShareRepeatedSteps(),
            new DistinctKeysFirst(),
            new FilterByOtherSide(),
            new AggregateBeforeJoin(),
            new SeparateDistinctCounts(),
            new WindowAsJoin(),
            new FirstRowByAggregate(),
            new BroadcastOuterSide(),
            new NullKeysAroundJoin(),
            new HotKeysApart(),
            new SpreadExplodingKeys(),
            new SumInIntegers());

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
        return Plans.isCorrelated(plan) ? plan : visit(rule, plan, Site.atTopOf(plan, costs));
    }

    /** Parts first, so that a rule sees what it has already made of them. */
    private static Step visit(Rule rule, Step original, Site site) {
        Set<Step> parts = Collections.newSetFromMap(new IdentityHashMap<>());
        parts.addAll(rule.parts(original, site));
        Step step = withPartsVisited(rule, original, site, parts);
        List<Step> alternatives = rule.alternatives(step, site).toList();
        if (rule.alwaysPays()) {
            return alternatives.isEmpty() ? step : alternatives.get(0);
        }
        Step best = step;
        double least = alternatives.isEmpty() ? 0 : site.costs().of(step, site.needed()) * (1 - rule.leastGain());
        for (Step alternative : alternatives) {
            double cost = site.costs().of(alternative, site.needed());
            if (cost < least) {
                best = alternative;
                least = cost;
            }
        }
        return best;
    }

    private static Step withPartsVisited(Rule rule, Step step, Site site, Set<Step> parts) {
        Step rebuilt = Plans.changeInputs(
                step,
                input -> parts.contains(input)
                        ? visit(rule, input, site.below(step, input))
                        : withPartsVisited(rule, input, site.below(step, input), parts));
        return Plans.mapSubqueries(rebuilt, subquery -> whole(rule, subquery, site.costs()));
    }
}
