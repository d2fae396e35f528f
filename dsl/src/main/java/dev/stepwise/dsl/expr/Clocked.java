package dev.stepwise.dsl.expr;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.type.Type;
import java.time.LocalDateTime;
import java.time.ZoneId;

/**
 * The operations of {@link DateTime} and {@link DateTimeOpt}: a time on the wall clock, without a zone.
 *
 * @param <M> the class of an instant with this one's nullability
 */
public abstract class Clocked<P, S, B, I, M> extends Dated<LocalDateTime, P, S, DateTimeOpt<P>, DateTime<P>, B, I> {
    Clocked(Expression expression) {
        super(expression);
    }

    public final I hour() {
        return field(Scalar.HOUR);
    }

    public final I minute() {
        return field(Scalar.MINUTE);
    }

    public final I second() {
        return field(Scalar.SECOND);
    }

    public final S plusSeconds(int seconds) {
        return same(call(Scalar.ADD_SECONDS, Type.Atom.DATE_TIME, Expressions.intLiteral(seconds)));
    }

    /** The instant at which clocks in the zone show this time. */
    public final M toInstant(ZoneId zone) {
        return as(Kind.MOMENT, call(Scalar.TO_INSTANT, Type.Atom.INSTANT, Expressions.literal(zone.getId())));
    }
}
