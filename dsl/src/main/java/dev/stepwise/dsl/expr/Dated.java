package dev.stepwise.dsl.expr;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.type.Type;

/**
 * The calendar fields of a day, or of a date and time.
 *
 * @param <I> the class of a whole number with this one's nullability
 */
public abstract class Dated<T, P, S, O, N, B, I> extends Value<T, P, S, O, N, B> {
    Dated(Expression expression) {
        super(expression);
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

    /** From 1 for Monday to 7 for Sunday. */
    public final I dayOfWeek() {
        return as(
                Kind.INT,
                Operands.arithmetic(Scalar.PLUS, call(Scalar.WEEKDAY, Type.Atom.INT), Expressions.literal(1)));
    }

    final I field(Scalar function) {
        return as(Kind.INT, call(function, Type.Atom.INT));
    }
}
