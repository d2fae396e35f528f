package dev.stepwise.dsl.expr;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.type.Type;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.concurrent.TimeUnit;

/**
 * The operations of {@link Moment} and {@link MomentOpt}. An instant has a day and an hour only {@link #atZone at a zone}.
 *
 * @param <D> the class of a date and time with this one's nullability
 */
public abstract class Timed<P, S, B, I, D> extends Value<Instant, P, S, MomentOpt<P>, Moment<P>, B> {
    Timed(Expression expression) {
        super(expression);
    }

    /** What clocks in the zone show at this instant. */
    public final D atZone(ZoneId zone) {
        return as(Kind.DATE_TIME, call(Scalar.AT_ZONE, Type.Atom.DATE_TIME, Expressions.literal(zone.getId())));
    }

    /** Microseconds since 1970-01-01T00:00Z. The difference of two is the time between them. */
    public final I epochMicros() {
        return as(Kind.INT, micros());
    }

    public final S plus(Duration duration) {
        return same(Scalar.OF_EPOCH_MICROS.of(
                Type.Atom.INSTANT,
                Operands.arithmetic(
                        Scalar.PLUS, micros(), Expressions.literal(TimeUnit.MICROSECONDS.convert(duration)))));
    }

    private Expression micros() {
        return call(Scalar.EPOCH_MICROS, Type.Atom.LONG);
    }
}
