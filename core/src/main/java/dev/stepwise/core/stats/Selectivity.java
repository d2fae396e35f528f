package dev.stepwise.core.stats;

/** The share of rows that a condition keeps, and the share that it could plausibly keep. */
public record Selectivity(double expected, double high, Count.Evidence evidence) {
    public static final Selectivity ALL = new Selectivity(1, 1, Count.Evidence.METADATA);

    public static Selectivity guessed(double share) {
        return new Selectivity(share, 1, Count.Evidence.GUESS);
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
