package dev.stepwise.core.plan.expr;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/**
 * Maps a number to about the share of some values that are below it. Whatever those values were, the share never falls as the number
 * grows, which is all that a result may rest on.
 */
public final class Axis implements Serializable {
    private static final long serialVersionUID = 1;

    /** About one for each run of a sample, so that the gaps between the runs of a sorted column are bridged. */
    private static final int SEGMENTS = 64;

    private final double[] knots;

    private Axis(double[] knots) {
        this.knots = knots;
    }

    /** Of the finite values; empty unless two of them differ. */
    public static Optional<Axis> of(DoubleStream values) {
        double[] sorted = values.filter(Double::isFinite).sorted().toArray();
        if (sorted.length == 0 || sorted[0] == sorted[sorted.length - 1]) {
            return Optional.empty();
        }
        int segments = Math.min(SEGMENTS, sorted.length - 1);
        double[] knots = new double[segments + 3];
        for (int i = 0; i <= segments; i++) {
            knots[i + 1] = sorted[(int) ((long) i * (sorted.length - 1) / segments)];
        }
        // A sample misses both ends of a sorted column.
        knots[0] = knots[1] - 2 * (knots[2] - knots[1]);
        knots[segments + 2] = knots[segments + 1] + 2 * (knots[segments + 1] - knots[segments]);
        return Optional.of(new Axis(knots));
    }

    /** From 0 to 1. As in Spark, NaN is greater than any number. */
    public double share(double value) {
        int last = knots.length - 1;
        if (!(value < knots[last])) {
            return 1;
        }
        int low = 0;
        int high = last;
        while (high - low > 1) {
            int middle = (low + high) >>> 1;
            if (value < knots[middle]) {
                high = middle;
            } else {
                low = middle;
            }
        }
        double within = (value / 2 - knots[low] / 2) / (knots[high] / 2 - knots[low] / 2);
        return (low + (within > 0 ? Math.min(1, within) : 0)) / last;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Axis axis && Arrays.equals(knots, axis.knots);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(knots);
    }
}
