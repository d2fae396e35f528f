package dev.stepwise.core.planner.decide;

import dev.stepwise.core.plan.Step;
import java.util.Map;
import java.util.Optional;

/**
 * The decision of every step of a plan.
 *
 * @param refusals for each tuning that cannot be applied, a sentence with its remedy
 * @param write that of the write which takes the rows, if there is one
 */
public record Decisions(Map<Step, Decision> bySteps, Map<Step, String> refusals, Optional<Decision> write) {
    public static final Decisions NONE = new Decisions(Map.of(), Map.of(), Optional.empty());

    /** Empty for a step that neither shuffles nor joins. */
    public Optional<Decision> of(Step step) {
        return Optional.ofNullable(bySteps.get(step));
    }
}
