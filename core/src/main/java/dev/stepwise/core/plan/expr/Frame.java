package dev.stepwise.core.plan.expr;

/** The rows of a window partition that an aggregate sees, as offsets from the current row. */
public record Frame(Unit unit, long from, long to) {
    /** The whole partition, or in an ordered one all up to the current row's last peer. */
    public static final Frame DEFAULT = new Frame(Unit.DEFAULT, 0, 0);

    /** Each call is one of Spark's own window expressions, and holds its frame. */
    public static final Frame OF_EACH_CALL = new Frame(Unit.OF_EACH_CALL, 0, 0);

    /** What the offsets count. */
    public enum Unit {
        DEFAULT,
        ROWS,
        RANGE,
        OF_EACH_CALL
    }
}
