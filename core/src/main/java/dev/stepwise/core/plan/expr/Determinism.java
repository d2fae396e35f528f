package dev.stepwise.core.plan.expr;

/** How far an expression's value follows from its row, the surest first. */
public enum Determinism {
    /** A built-in function of its arguments. Only such an expression may be sampled, repeated or moved. */
    CERTAIN,

    /** The user's code or a subquery, which Spark takes for deterministic and so moves filters past. */
    CLAIMED,

    /** Random from a seed that no other run has, as {@code rand()} is. */
    UNSEEDED,
    /** A number that no other row gets, as {@code monotonically_increasing_id()} is. */
    ROW_ID,
    /** It may follow from which task gets the row and from the rows before, as {@code rand(42)} does. */
    NONE;

    public boolean readsPosition() {
        return compareTo(CLAIMED) > 0;
    }

    public Determinism and(Determinism other) {
        return compareTo(other) > 0 ? this : other;
    }
}
