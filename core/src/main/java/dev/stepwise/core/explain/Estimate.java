package dev.stepwise.core.explain;

import dev.stepwise.core.Internal;
import dev.stepwise.core.decision.Evidence;

/**
 * The output that the planner expects of a step.
 *
 * @param bytes in memory
 */
public record Estimate(long rows, long bytes, Evidence evidence) {
    /**
     * Only Stepwise makes these.
     *
     * @hidden
     */
    @Internal
    public Estimate {}
}
