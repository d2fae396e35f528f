package dev.stepwise.dsl.internal;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.plan.type.Type.Atom;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;

/** Computes with instants, and with dates and times, as microseconds since 1970. A date and time counts as if it were in UTC. */
public final class TimeArithmetic {
    private static final Expression UTC = Expressions.literal("UTC");

    private TimeArithmetic() {}

    /** The farthest durations become the ends of a long. */
    public static long micros(Duration duration) {
        return TimeUnit.MICROSECONDS.convert(duration);
    }

    public static Expression micros(Expression time) {
        if (time.type() == Atom.DATE) {
            return times(Scalar.EPOCH_DAY.of(Atom.INT, time), micros(Duration.ofDays(1)));
        }
        return Scalar.EPOCH_MICROS.of(
                Atom.LONG, time.type() == Atom.DATE_TIME ? Scalar.TO_INSTANT.of(Atom.INSTANT, time, UTC) : time);
    }

    /** What is finer than a microsecond is dropped. */
    public static Expression ofEpoch(Expression number, TimeUnit unit) {
        return ofMicros(
                unit == TimeUnit.NANOSECONDS
                        ? Scalar.QUOTIENT.of(
                                Atom.LONG, floor(Operands.widened(number, Atom.LONG), 1000), Expressions.literal(1000))
                        : times(number, unit.toMicros(1)),
                Atom.INSTANT);
    }

    public static Expression plus(Expression time, Duration duration) {
        return plus(time, Expressions.literal(micros(duration)));
    }

    public static Expression plusSeconds(Expression time, Expression seconds) {
        return plus(time, times(seconds, TimeUnit.SECONDS.toMicros(1)));
    }

    public static Expression bucket(Expression time, Duration length) {
        return micros(length) > 0 && length.equals(length.truncatedTo(ChronoUnit.MICROS))
                ? ofMicros(floor(micros(time), micros(length)), time.type())
                : CallSite.mistake(
                        time.type(), "a bucket is a positive number of whole microseconds long, not " + length);
    }

    /** In complete units. */
    public static Expression since(Expression time, Expression earlier, ChronoUnit unit) {
        if (unit.compareTo(ChronoUnit.MICROS) < 0 || unit.compareTo(ChronoUnit.WEEKS) > 0) {
            return CallSite.mistake(
                    Atom.LONG, "since counts in units from MICROS to WEEKS; for months, use monthsSince on days");
        }
        return Scalar.QUOTIENT.of(
                Atom.LONG,
                Operands.arithmetic(Scalar.MINUS, micros(time), micros(earlier)),
                Expressions.literal(micros(unit.getDuration())));
    }

    private static Expression plus(Expression time, Expression micros) {
        return ofMicros(Operands.arithmetic(Scalar.PLUS, micros(time), micros), time.type());
    }

    private static Expression ofMicros(Expression micros, Type type) {
        Expression instant = Scalar.OF_EPOCH_MICROS.of(Atom.INSTANT, micros);
        return type == Atom.DATE_TIME ? Scalar.AT_ZONE.of(type, instant, UTC) : instant;
    }

    private static Expression times(Expression number, long factor) {
        return Operands.arithmetic(Scalar.TIMES, number, Expressions.literal(factor));
    }

    private static Expression floor(Expression number, long step) {
        return Operands.arithmetic(
                Scalar.MINUS, number, Scalar.FLOOR_MOD.of(Atom.LONG, number, Expressions.literal(step)));
    }
}
