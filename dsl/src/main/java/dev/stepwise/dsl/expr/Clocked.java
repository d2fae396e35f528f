package dev.stepwise.dsl.expr;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.type.Type.Atom;
import dev.stepwise.dsl.internal.CallSite;
import dev.stepwise.dsl.internal.Operands;
import dev.stepwise.dsl.internal.TimeArithmetic;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Map;

/** The operations of {@link DateTime} and {@link DateTimeOpt}: a time on the wall clock, without a zone. */
public abstract class Clocked<P, S, B, I> extends Dated<LocalDateTime, P, S, DateTimeOpt<P>, DateTime<P>, B, I> {
    private static final Map<ChronoUnit, String> OF_CALENDAR =
            Map.of(ChronoUnit.WEEKS, "week", ChronoUnit.MONTHS, "month", ChronoUnit.YEARS, "year");

    Clocked(Expression expression) {
        super(expression, Kind.DATE_TIME);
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

    public final S plus(Duration duration) {
        return same(TimeArithmetic.plus(expression, duration));
    }

    public final S minus(Duration duration) {
        return plus(duration.negated());
    }

    /** The start of the bucket that holds this time. Buckets are counted from the start of 1970. */
    public final S bucket(Duration length) {
        return same(TimeArithmetic.bucket(expression, length));
    }

    /** {@code DATE_TRUNC}, to any unit from microseconds to years. A week starts on Monday. */
    public final S truncatedTo(ChronoUnit unit) {
        String name = OF_CALENDAR.get(unit);
        if (name != null) {
            Expression day = Scalar.TRUNCATE_DATE.of(
                    Atom.DATE, Operands.widened(expression, Atom.DATE), Expressions.literal(name));
            return same(Operands.widened(day, Atom.DATE_TIME));
        }
        return unit.compareTo(ChronoUnit.DAYS) > 0
                ? same(CallSite.mistake(Atom.DATE_TIME, "a time cannot be truncated to " + unit.name()))
                : bucket(unit.getDuration());
    }

    final Expression plusSecondsOf(Expression seconds) {
        return call(Scalar.ADD_SECONDS, Atom.DATE_TIME, seconds);
    }

    final Expression sinceOf(Expression earlier, ChronoUnit unit) {
        return TimeArithmetic.since(expression, earlier, unit);
    }

    final Expression toInstantOf(Expression zone) {
        return call(Scalar.TO_INSTANT, Atom.INSTANT, zone);
    }
}
