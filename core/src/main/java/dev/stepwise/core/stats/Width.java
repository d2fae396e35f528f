package dev.stepwise.core.stats;

import dev.stepwise.core.plan.type.Type;

/**
 * The bytes that a column takes in memory beyond its fixed cell: the content of a string, say.
 *
 * @param totalAtMost over all rows; infinite where nothing proves a bound
 */
public record Width(double average, double totalAtMost) {
    public static final Width NONE = new Width(0, 0);

    /** From the type alone. */
    public static Width assumed(Type type) {
        if (type.isNested()) {
            return new Width(96, Count.UNBOUNDED);
        }
        return isText(type) ? new Width(20, Count.UNBOUNDED) : NONE;
    }

    public static boolean isText(Type type) {
        return type == Type.Atom.STRING || type == Type.Atom.BINARY || type.isSpelledOut();
    }

    /** After rows may have been repeated. */
    public Width unbounded() {
        return totalAtMost == 0 ? this : new Width(average, Count.UNBOUNDED);
    }
}
