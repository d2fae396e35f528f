package dev.stepwise.dsl.expr;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.type.Type.Atom;
import dev.stepwise.dsl.internal.Operands;
import java.time.LocalDate;

/** The operations of {@link Day} and {@link DayOpt}. */
public abstract class Daily<P, S, B, I> extends Dated<LocalDate, P, S, DayOpt<P>, Day<P>, B, I> {
    private static final Expression EVEN_MONTH = Expressions.literal(32);

    Daily(Expression expression) {
        super(expression, Kind.DAY);
    }

    /** Days since 1970-01-01. */
    public final I epochDay() {
        return field(Scalar.EPOCH_DAY);
    }

    /** The Monday on or before this day. */
    public final S startOfWeek() {
        return start("week");
    }

    public final S startOfMonth() {
        return start("month");
    }

    public final S startOfQuarter() {
        return start("quarter");
    }

    public final S startOfYear() {
        return start("year");
    }

    public final S endOfMonth() {
        return same(call(Scalar.LAST_DAY, Atom.DATE));
    }

    final Expression plusDaysOf(Expression days) {
        return call(Scalar.ADD_DAYS, Atom.DATE, days);
    }

    final Expression plusMonthsOf(Expression months) {
        return call(Scalar.ADD_MONTHS, Atom.DATE, months);
    }

    final Expression daysSinceOf(Expression earlier) {
        return call(Scalar.DAYS_BETWEEN, Atom.INT, earlier);
    }

    /** With every month counted as equally long, a difference of one month needs the same day of the month. */
    final Expression monthsSinceOf(Expression earlier) {
        return Scalar.QUOTIENT.of(
                Atom.LONG,
                Operands.arithmetic(Scalar.MINUS, inEvenMonths(expression), inEvenMonths(earlier)),
                EVEN_MONTH);
    }

    private static Expression inEvenMonths(Expression day) {
        Expression months = Operands.arithmetic(
                Scalar.PLUS,
                Operands.arithmetic(Scalar.TIMES, Scalar.YEAR.of(Atom.INT, day), Expressions.literal(12)),
                Scalar.MONTH.of(Atom.INT, day));
        return Operands.arithmetic(
                Scalar.PLUS,
                Operands.arithmetic(Scalar.TIMES, months, EVEN_MONTH),
                Scalar.DAY_OF_MONTH.of(Atom.INT, day));
    }

    private S start(String unit) {
        return same(call(Scalar.TRUNCATE_DATE, Atom.DATE, Expressions.literal(unit)));
    }
}
