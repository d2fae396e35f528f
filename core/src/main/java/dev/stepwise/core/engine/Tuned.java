package dev.stepwise.core.engine;

import dev.stepwise.core.compile.Extension;
import dev.stepwise.core.compile.StepSettings;
import dev.stepwise.core.explain.Explainer;
import dev.stepwise.core.explain.Explanation;
import dev.stepwise.core.plan.Settings;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.planner.decide.Decision;
import dev.stepwise.core.planner.decide.Decisions;
import dev.stepwise.core.planner.estimate.ResultProfile;
import dev.stepwise.core.run.Execution;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * A query as it will run. It keeps its decisions and the answers that led to them, but no sample.
 *
 * @param extension present where there is one to read the settings
 * @param time of the pre-pass and the planner together
 * @param estimates ends the pre-pass and gives what it knows of the result
 * @param learner takes what an action measured into the history
 * @param release frees the samples, which an explanation would otherwise use
 */
record Tuned(
        Step plan,
        Decisions decisions,
        Optional<Extension> extension,
        int cores,
        Duration time,
        Supplier<Explanation> explanation,
        Supplier<Optional<ResultProfile>> estimates,
        Consumer<Execution> learner,
        Runnable release) {
    static Tuned not(Step plan, String why) {
        return new Tuned(
                plan,
                Decisions.NONE,
                Optional.empty(),
                1,
                Duration.ZERO,
                () -> Explainer.untuned(plan, why),
                Optional::empty,
                execution -> {},
                () -> {});
    }

    Tuned taking(Duration other) {
        return new Tuned(plan, decisions, extension, cores, other, explanation, estimates, learner, release);
    }

    StepSettings forSpark() {
        return new StepSettings(this::settings, extension);
    }

    Optional<Settings> settings(Step step) {
        return decisions.of(step).map(Decision::settings);
    }
}
