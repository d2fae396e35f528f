package dev.stepwise.dsl.expr;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.type.Type.Atom;
import java.time.LocalDate;

/** The operations of {@link Day} and {@link DayOpt}. */
public abstract class Daily<P, S, B, I> extends Dated<LocalDate, P, S, DayOpt<P>, Day<P>, B, I> {
    Daily(Expression expression) {
        super(expression);
    }

    public final S plusDays(int days) {
        return same(call(Scalar.ADD_DAYS, Atom.DATE, Expressions.intLiteral(days)));
    }

    public final S plusDays(Required<Long, P> days) {
        return same(later(days));
    }

    public final DayOpt<P> plusDays(Expr<Long, P> days) {
        return new DayOpt<>(later(days));
    }

    /** The day of the month is kept, or becomes the month's last. */
    public final S plusMonths(int months) {
        return same(call(Scalar.ADD_MONTHS, Atom.DATE, Expressions.intLiteral(months)));
    }

    /** {@code DATEDIFF(this, earlier)}. */
    public final I daysSince(LocalDate earlier) {
        return as(Kind.INT, call(Scalar.DAYS_BETWEEN, Atom.INT, Operands.literal(earlier)));
    }

    public final I daysSince(Required<LocalDate, P> earlier) {
        return as(Kind.INT, call(Scalar.DAYS_BETWEEN, Atom.INT, earlier.expression()));
    }

    public final IntOpt<P> daysSince(Expr<LocalDate, P> earlier) {
        return new IntOpt<>(call(Scalar.DAYS_BETWEEN, Atom.INT, earlier.expression()));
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

    private Expression later(Typed days) {
        return call(Scalar.ADD_DAYS, Atom.DATE, Expressions.fit(days.expression(), Atom.INT, "the days of plusDays"));
    }

    private S start(String unit) {
        return same(call(Scalar.TRUNCATE_DATE, Atom.DATE, Expressions.literal(unit)));
    }
}
