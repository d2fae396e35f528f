package dev.stepwise.core.run;

import static java.util.Objects.requireNonNull;

import dev.stepwise.core.Internal;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.planner.cluster.Backend;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One finished action over a query.
 *
 * @param failure the class of what it threw; a message could quote data
 * @hidden
 */
@Internal
public record Execution(
        Duration time,
        Backend backend,
        Optional<String> failure,
        Map<Step, StepRun> steps,
        List<Stage> stages,
        WriteRun written,
        String initialPlan,
        String finalPlan) {
    public StepRun of(Step step) {
        return requireNonNull(steps.get(step));
    }
}
