package dev.stepwise.core.stats;

import dev.stepwise.core.decision.Evidence;

/** The share of rows that a condition keeps, and the share that it could plausibly keep. */
public record Selectivity(double expected, double high, Evidence evidence) {
    public static final Selectivity ALL = new Selectivity(1, 1, Evidence.METADATA);

    public static Selectivity guessed(double share) {
        return new Selectivity(share, 1, Evidence.GUESS);
    }

    /** Of a sample of {@code size} rows, which may be the {@code whole} source. */
    public static Selectivity sampled(double hits, int size, boolean whole) {
        return sampled(hits, hits, size, whole);
    }

    /** The same, where rows that pass are neighbours, so that the variance of their count exceeds the count. */
    public static Selectivity sampled(double hits, double variance, int size, boolean whole) {
        // Three standard errors. Rows that cluster can still hide between the runs, which is why this is no bound.
        double high = whole ? hits : hits + 3 * Math.sqrt(variance) + 3;
        return new Selectivity(
                (whole ? hits : Math.max(0.5, hits)) / Math.max(1, size),
                Math.min(1, high / Math.max(1, size)),
                hits == 0 && !whole ? Evidence.GUESS : Evidence.SAMPLE);
    }

    /** How many times the expected share the plausible one is. */
    public double error() {
        return expected > 0 ? high / expected : 1;
    }

    public Selectivity and(Selectivity other) {
        return new Selectivity(expected * other.expected, high * other.high, evidence.weaker(other.evidence));
    }

    public Selectivity or(Selectivity other) {
        return new Selectivity(
                1 - (1 - expected) * (1 - other.expected),
                Math.min(1, high + other.high),
                evidence.weaker(other.evidence));
    }
}
