package dev.stepwise.core.planner.decide;

import dev.stepwise.core.plan.Step;
import dev.stepwise.core.planner.Environment;
import dev.stepwise.core.planner.estimate.Estimator;
import dev.stepwise.core.planner.estimate.Needs;
import dev.stepwise.core.planner.estimate.Size;
import java.util.Optional;

/** The sizes of the steps of one plan, counting only the columns that are used. */
public record Sizes(Estimator estimator, Needs needs, Environment environment) {
    /** The work of shuffling or hashing a row, whatever its width, as so many bytes. */
    private static final double ROW_WORK = 100;

    public Optional<Size> of(Step step) {
        return estimator.size(step, needs.from(step));
    }

    private static double work(Size size) {
        return size.rows().expected() * (ROW_WORK + size.rowBytes());
    }

    /** Whether a side is small enough to broadcast, and doing so is quicker than shuffling the other. */
    public static boolean broadcastPays(Size build, Optional<Size> stream, Environment environment) {
        if (build.high() > environment.broadcastLimit() * 0.75) {
            return false;
        }
        // The driver builds the table alone and every executor receives it, while a shuffle uses all cores.
        double serial = 1.5 + environment.cores() / 4.0 + environment.executors() / 8.0;
        return build.high() <= (double) environment.broadcastThreshold()
                || stream.filter(other -> work(build) * serial <= work(other)).isPresent();
    }
}
