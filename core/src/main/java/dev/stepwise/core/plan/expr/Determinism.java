package dev.stepwise.core.plan.expr;

/** How far an expression's value follows from its row, the surest first. */
public enum Determinism {
    /** A built-in function of its arguments. Only such an expression may be sampled, repeated or moved. */
    CERTAIN,

    /** The user's code or a subquery, which Spark takes for deterministic and so moves filters past. */
    CLAIMED,

    /** It may depend on which task gets the row and on the rows before, as {@code rand()} does. */
    NONE;

    public Determinism and(Determinism other) {
        return compareTo(other) > 0 ? this : other;
    }
}
