package dev.stepwise.core.engine;

import dev.stepwise.core.explain.Explainer;
import dev.stepwise.core.explain.Explanation;
import dev.stepwise.core.plan.Settings;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.run.Execution;
import dev.stepwise.core.session.Option;
import dev.stepwise.core.stats.Profile;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * A query as it will run.
 *
 * @param tagged whether there is an extension to read the settings
 * @param time of the pre-pass and the planner together
 * @param estimates ends the pre-pass and gives what it knows of the result
 * @param learner takes what an action measured into the history
 */
record Tuned(
        Step plan,
        Function<Step, Optional<Settings>> settings,
        boolean tagged,
        int cores,
        Duration time,
        Supplier<Explanation> explanation,
        Supplier<Optional<Profile>> estimates,
        Consumer<Execution> learner) {
    static Tuned not(Step plan) {
        return new Tuned(
                plan,
                step -> Optional.empty(),
                false,
                1,
                Duration.ZERO,
                () -> Explainer.untuned(plan, Option.ENABLED.key() + " is false, so nothing is tuned"),
                Optional::empty,
                execution -> {});
    }
}
