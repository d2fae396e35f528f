package dev.stepwise.dsl.expr;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.dsl.internal.Operands;

/**
 * The calendar fields of a day, or of a date and time.
 *
 * @param <I> the class of a whole number with this one's nullability
 */
public abstract class Dated<T, P, S, O, N, B, I> extends Value<T, T, P, S, O, N, B> {
    Dated(Expression expression, Kind kind) {
        super(expression, kind);
    }

    public final I year() {
        return field(Scalar.YEAR);
    }

    public final I quarter() {
        return field(Scalar.QUARTER);
    }

    public final I month() {
        return field(Scalar.MONTH);
    }

    public final I dayOfMonth() {
        return field(Scalar.DAY_OF_MONTH);
    }

    public final I dayOfYear() {
        return field(Scalar.DAY_OF_YEAR);
    }

    /** Of ISO 8601, in which a week starts on Monday and belongs to the year of its Thursday. */
    public final I weekOfYear() {
        return field(Scalar.WEEK_OF_YEAR);
    }

    /** From 1 for Monday to 7 for Sunday, as in Java. SQL's {@code dayofweek} starts with Sunday. */
    public final I dayOfWeek() {
        return derived(Operands.arithmetic(Scalar.PLUS, call(Scalar.WEEKDAY, Type.Atom.INT), Expressions.literal(1)));
    }

    final Expression formatOf(String pattern) {
        return TimeTexts.formatted(expression, pattern);
    }

    final I field(Scalar function) {
        return derived(call(function, Type.Atom.INT));
    }
}
