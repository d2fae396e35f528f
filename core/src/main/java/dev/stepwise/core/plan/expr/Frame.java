package dev.stepwise.core.plan.expr;

import dev.stepwise.core.plan.type.Type;

/**
 * The rows of a window partition that an aggregate sees, as offsets from the current row.
 *
 * @param offsets what the offsets of a range are: whole numbers, or the months or microseconds of one of Spark's intervals
 */
public record Frame(Unit unit, long from, long to, Type offsets) {
    public static final long FIRST = Long.MIN_VALUE;
    public static final long LAST = Long.MAX_VALUE;

    /** The whole partition, or in an ordered one all up to the current row's last peer. */
    public static final Frame DEFAULT = new Frame(Unit.DEFAULT, 0, 0);

    /** Each call is one of Spark's own window expressions, and holds its frame. */
    public static final Frame OF_EACH_CALL = new Frame(Unit.OF_EACH_CALL, 0, 0);

    public static final Frame WHOLE = rows(FIRST, LAST);

    /** What the offsets count. */
    public enum Unit {
        DEFAULT,
        ROWS,
        RANGE,
        OF_EACH_CALL
    }

    public Frame(Unit unit, long from, long to) {
        this(unit, from, to, Type.Atom.LONG);
    }

    public static Frame rows(long from, long to) {
        return new Frame(Unit.ROWS, from, to);
    }

    /** In the same unit. */
    public Frame between(long first, long last) {
        return new Frame(unit, first, last, offsets);
    }

    /** Whether rows leave it as the current row advances, so that Spark computes it anew for each. */
    public boolean moves() {
        return (unit == Unit.ROWS || unit == Unit.RANGE) && from != FIRST;
    }

    /** Whether each row of a partition is in some row's frame. */
    public boolean reachesAll() {
        return from <= 0 && to >= 0;
    }

    /** Whether an offset is added to the value by which the rows are ordered, which can overflow. */
    public boolean addsToOrder() {
        return unit == Unit.RANGE && ((from != FIRST && from != 0) || (to != LAST && to != 0));
    }
}
