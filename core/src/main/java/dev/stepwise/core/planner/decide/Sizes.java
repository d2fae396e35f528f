package dev.stepwise.core.planner.decide;

import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.StepProperty;
import dev.stepwise.core.planner.Environment;
import dev.stepwise.core.planner.estimate.Estimator;
import dev.stepwise.core.planner.estimate.Size;
import dev.stepwise.core.planner.estimate.SparkSizes;
import dev.stepwise.core.planner.property.RequiredColumns;
import dev.stepwise.core.stats.Count;
import java.util.Optional;

/** The sizes of the steps of one plan, counting only the columns that are used. */
public final class Sizes {
    /** The work of shuffling or hashing a row, whatever its width, as so many bytes. */
    private static final double ROW_WORK = 100;

    private final SparkSizes spark;
    private final RequiredColumns required;
    private final Environment environment;
    private final StepProperty<Double> scanned = new StepProperty<>(this::sumOfScans);

    public Sizes(SparkSizes spark, RequiredColumns required, Environment environment) {
        this.spark = spark;
        this.required = required;
        this.environment = environment;
    }

    Estimator estimator() {
        return spark.estimator();
    }

    Environment environment() {
        return environment;
    }

    Optional<Size> of(Step step) {
        return estimator().size(step, required.from(step));
    }

    /** What the scans below the step plausibly read; infinite where one has no estimate. */
    double scannedBytes(Step step) {
        return scanned.of(step);
    }

    private double sumOfScans(Step step) {
        return step instanceof Scan
                ? of(step).map(Size::high).orElse(Count.UNBOUNDED)
                : step.children().stream().mapToDouble(scanned::of).sum();
    }

    boolean sparkWouldBroadcast(Step side) {
        return spark.wouldBroadcast(side, required.from(side).size());
    }

    boolean sparkPrunesBy(Join join, Join.Side side) {
        return spark.prunesBy(join, side, required.from(join.input(side)));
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
        // Only the extension can tell whether other queries leave room for a broadcast that Spark itself would not
        // make.
        return build.high() <= (double) environment.broadcastThreshold()
                || (environment.extension()
                        && stream.filter(other -> work(build) * serial <= work(other))
                                .isPresent());
    }
}
