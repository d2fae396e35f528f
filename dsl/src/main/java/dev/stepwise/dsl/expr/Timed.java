package dev.stepwise.dsl.expr;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.type.Type.Atom;
import dev.stepwise.dsl.internal.CallSite;
import dev.stepwise.dsl.internal.TimeArithmetic;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;

/** The operations of {@link Moment} and {@link MomentOpt}. An instant has a day and an hour only at a zone. */
public abstract class Timed<P, S, B, I> extends Value<Instant, Instant, P, S, MomentOpt<P>, Moment<P>, B> {
    Timed(Expression expression) {
        super(expression, Kind.MOMENT);
    }

    /** Seconds since 1970-01-01T00:00Z, rounded down. */
    public final I epochSeconds() {
        return derived(call(Scalar.EPOCH_SECONDS, Atom.LONG));
    }

    public final I epochMillis() {
        return derived(call(Scalar.EPOCH_MILLIS, Atom.LONG));
    }

    public final I epochMicros() {
        return derived(TimeArithmetic.micros(expression));
    }

    public final S plus(Duration duration) {
        return same(TimeArithmetic.plus(expression, duration));
    }

    public final S minus(Duration duration) {
        return plus(duration.negated());
    }

    /** The start of the bucket that holds this time. Buckets are counted from the start of 1970 in UTC. */
    public final S bucket(Duration length) {
        return same(TimeArithmetic.bucket(expression, length));
    }

    /** {@code DATE_TRUNC} in UTC, to any unit from microseconds to hours. */
    public final S truncatedTo(ChronoUnit unit) {
        return unit.compareTo(ChronoUnit.HOURS) > 0
                ? same(CallSite.mistake(
                        Atom.INSTANT, "an instant has " + unit.name() + " only in a zone; call atZone(zone) first"))
                : bucket(unit.getDuration());
    }

    final Expression atZoneOf(Expression zone) {
        return call(Scalar.AT_ZONE, Atom.DATE_TIME, zone);
    }

    final Expression plusSecondsOf(Expression seconds) {
        return TimeArithmetic.plusSeconds(expression, seconds);
    }

    final Expression sinceOf(Expression earlier, ChronoUnit unit) {
        return TimeArithmetic.since(expression, earlier, unit);
    }

    final Expression formatOf(String pattern, ZoneId zone) {
        return TimeTexts.formatted(expression, pattern, zone);
    }
}
