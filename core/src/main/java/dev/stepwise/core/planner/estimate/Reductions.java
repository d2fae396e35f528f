package dev.stepwise.core.planner.estimate;

import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.StepId;
import dev.stepwise.core.plan.StepProperty;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Finds the semi joins that a rule has put below a join to anticipate it. They change nothing of its output, so it is estimated without them. */
final class Reductions {
    /** The joins that the reductions at or below a step serve. */
    private final StepProperty<Set<StepId>> served = new StepProperty<>(this::servedBelow);

    private Set<StepId> servedBelow(Step step) {
        Set<StepId> ids =
                new HashSet<>(step.label().isReduction() ? step.label().id().wholes() : List.of());
        step.inputs().forEach(input -> ids.addAll(served.of(input)));
        return ids.isEmpty() ? Set.of() : ids;
    }

    /** The same join where it has none. */
    Step without(Join join) {
        return join.mapInputs(input -> without(input, join.label().id()));
    }

    private Step without(Step step, StepId join) {
        if (!served.of(step).contains(join)) {
            return step;
        }
        return step.label().isReduction() && step.label().id().wholes().indexOf(join) == 0
                ? without(step.inputs().get(0), join)
                : step.mapInputs(input -> without(input, join));
    }
}
