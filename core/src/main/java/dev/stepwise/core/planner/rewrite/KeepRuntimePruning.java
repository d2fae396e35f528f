package dev.stepwise.core.planner.rewrite;

import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Setting;
import dev.stepwise.core.plan.Settings;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.planner.estimate.Needs;
import dev.stepwise.core.planner.estimate.RuntimePruning;
import java.util.stream.Stream;

/** Closes the joins of {@link RuntimePruning} to the rules that follow, whose costs know nothing of it. */
final class KeepRuntimePruning implements Rule {
    @Override
    public Stream<Step> alternatives(Step step, Site site) {
        RuntimePruning pruning =
                new RuntimePruning(site.estimator(), site.costs().environment().broadcastThreshold());
        boolean prunes = site.prunesPartitions()
                && step instanceof Join join
                && Site.isOpen(join)
                && Stream.of(Join.Side.values())
                        .anyMatch(side ->
                                pruning.prunesBy(join, side, Needs.ofInput(join, join.input(side), site.needed())));
        return prunes
                ? Stream.of(step.withLabel(step.label().tuned(Settings.NONE.with(Setting.REWRITES, false))))
                : Stream.empty();
    }

    @Override
    public boolean alwaysPays() {
        return true;
    }
}
