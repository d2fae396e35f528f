package dev.stepwise.core.planner.decide;

import dev.stepwise.core.decision.Reason;
import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Setting;
import dev.stepwise.core.plan.Settings;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Aggregation;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.planner.estimate.Estimator;
import dev.stepwise.core.stats.Count;
import dev.stepwise.core.stats.KeyStats;
import java.util.List;
import java.util.Optional;

/** Decides whether an aggregate's rows are worth grouping in a hash table before they are shuffled. */
final class PartialAggregation {
    /** A smaller table stays in the processor's cache, and costs little even where it merges nothing. */
    private static final double LEAST_GROUPS = 100_000;

    /** How many more rows may be shuffled to save the table. */
    private static final double MOST_GROWTH = 1.3;

    private PartialAggregation() {}

    static Decision decide(Aggregate step, Sizes sizes) {
        Estimator estimator = sizes.estimator();
        List<Expression> key = Output.values(step.keys());
        if (sizes.environment().backend().isNative()) {
            // It has no operator that merges only neighbours.
            return Decision.NONE;
        }
        double rows = estimator.rows(step.input()).map(Count::expected).orElse(0.0);
        Optional<KeyStats> keys = rows < LEAST_GROUPS || !readsFiles(step.input(), estimator)
                ? Optional.empty()
                : estimator.keys(step.input(), key);
        // Without the table, all the rows of a frequent key would meet in one task.
        if (keys.filter(k -> k.distinct() >= LEAST_GROUPS && k.hotShares().isEmpty() && k.nullShare() < 0.01)
                        .isEmpty()
                || !sizes.environment().adaptive()
                || !step.groupingSets().isEmpty()
                || !Output.values(step.calls()).stream().allMatch(Aggregation::combines)) {
            return Decision.NONE;
        }
        double groups = keys.orElseThrow().distinct();
        Settings off = Settings.NONE.with(Setting.PARTIAL_AGGREGATE, false);
        if (rows <= groups * MOST_GROWTH) {
            return Decision.of(
                    off,
                    Reason.Kind.PARTIAL_AGGREGATE,
                    "nearly every row is a group of its own, so a partial aggregate would merge nothing");
        }
        return estimator
                .changes(step.input(), key)
                .filter(changes -> rows * changes <= groups * MOST_GROWTH)
                .map(changes -> Decision.of(
                        off,
                        Reason.Kind.PARTIAL_AGGREGATE,
                        "a group's rows are neighbours, so they are merged without a hash table"))
                .orElse(Decision.NONE);
    }

    private static boolean readsFiles(Step input, Estimator estimator) {
        return input instanceof Scan scan
                ? estimator.traits(scan).repeatable()
                : (input instanceof Filter || input instanceof Project)
                        && readsFiles(input.inputs().get(0), estimator);
    }
}
