package dev.stepwise.core.planner;

import dev.stepwise.core.plan.Step;
import dev.stepwise.core.planner.decide.Decisions;
import dev.stepwise.core.planner.decide.Sizes;
import dev.stepwise.core.planner.estimate.Estimator;
import dev.stepwise.core.planner.estimate.Needs;
import dev.stepwise.core.planner.normalize.Decorrelate;
import dev.stepwise.core.planner.normalize.PostponeCrossJoins;
import dev.stepwise.core.planner.normalize.PushFilters;
import dev.stepwise.core.planner.rewrite.Rewriter;
import dev.stepwise.core.stats.Profile;

/** Plans one query. */
public final class Planner {
    private Planner() {}

    /** The plan that will run, with its estimates and decisions. */
    public record Planned(Step plan, Sizes sizes, Decisions decisions) {}

    /** With subqueries as joins and filters as low as they go, whatever the data. */
    public static Step normalized(Step query) {
        return PostponeCrossJoins.apply(PushFilters.apply(Decorrelate.apply(query)));
    }

    /** Of a {@link #normalized} query. */
    public static Planned plan(Step normal, Profile profile, Environment environment) {
        Estimator estimator = new Estimator(profile);
        Step plan = environment.rewrites() ? Rewriter.apply(normal, estimator, environment) : normal;
        Sizes sizes = new Sizes(estimator, Needs.of(plan), environment);
        return new Planned(plan, sizes, Decisions.of(plan, sizes));
    }
}
