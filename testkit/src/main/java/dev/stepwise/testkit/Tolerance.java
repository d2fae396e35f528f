package dev.stepwise.testkit;

import static com.google.common.base.Preconditions.checkArgument;

/**
 * How far two numbers may differ and still count as equal, if at least one is a {@code double} or a {@code float}. Whole numbers and
 * decimals must always equal each other exactly. NaN and each infinity equal only themselves. Immutable.
 */
public final class Tolerance {
    /** One part in a billion, which absorbs the order in which Spark adds up a floating sum. */
    public static final Tolerance DEFAULT = relative(1e-9);

    public static final Tolerance EXACT = relative(0);

    private final double share;
    private final double difference;

    private Tolerance(double share, double difference) {
        checkArgument(share >= 0 && share < 1, "a relative tolerance is at least 0 and below 1, not " + share);
        checkArgument(
                difference >= 0 && Double.isFinite(difference),
                "an absolute tolerance is finite and at least 0, not " + difference);
        this.share = share;
        this.difference = difference;
    }

    /** The numbers may differ by this share of the larger one. */
    public static Tolerance relative(double share) {
        return new Tolerance(share, 0);
    }

    /** The numbers may differ by this much. */
    public static Tolerance absolute(double difference) {
        return new Tolerance(0, difference);
    }

    /** They may also differ by this much. A sum that should be zero needs that, since no share of zero is enough. */
    public Tolerance orAbsolute(double difference) {
        return new Tolerance(share, difference);
    }

    boolean accepts(double a, double b) {
        return Math.abs(a - b) <= Math.max(difference, share * Math.max(Math.abs(a), Math.abs(b)));
    }
}
