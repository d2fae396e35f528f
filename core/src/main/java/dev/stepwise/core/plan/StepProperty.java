package dev.stepwise.core.plan;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Something that follows for each step from its children, worked out once for each and without a deep stack. */
public final class StepProperty<V> {
    private final Function<Step, V> compute;
    private final Map<Step, V> known = new HashMap<>();

    /** {@code compute} may ask this property for the step's children. */
    public StepProperty(Function<Step, V> compute) {
        this.compute = compute;
    }

    public V of(Step step) {
        if (!known.containsKey(step)) {
            for (Step below : Plans.walk(step, this::unknownChildren)) {
                known.put(below, compute.apply(below));
            }
        }
        return requireNonNull(known.get(step));
    }

    private List<Step> unknownChildren(Step step) {
        return step.children().stream()
                .filter(child -> !known.containsKey(child))
                .toList();
    }
}
