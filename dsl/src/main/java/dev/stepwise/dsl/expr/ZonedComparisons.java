package dev.stepwise.dsl.expr;

import com.google.common.collect.Lists;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.type.Type.Atom;
import dev.stepwise.dsl.internal.Operands;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Restates a comparison of an instant's local day or time with constants as bounds on the instant itself, by which a scan can skip. */
final class ZonedComparisons {
    private static final Map<Scalar, Scalar> MIRRORED = Map.of(
            Scalar.EQ, Scalar.EQ, Scalar.LT, Scalar.GT, Scalar.LE, Scalar.GE, Scalar.GT, Scalar.LT, Scalar.GE,
            Scalar.LE);

    /** More than any two offsets differ by. */
    private static final Duration MARGIN = Duration.ofDays(2);

    private ZonedComparisons() {}

    /** Any other comparison stays as it is. */
    static Expression onInstant(Expression test) {
        Scalar operator = (Scalar) ((Expression.Apply) test).operator();
        Scalar mirrored = MIRRORED.get(operator);
        if (mirrored == null && operator != Scalar.IN) {
            return test;
        }
        return mirrored != null && test.argument(0) instanceof Expression.Literal
                ? bounded(test, mirrored, Lists.reverse(test.arguments()))
                : bounded(test, operator, test.arguments());
    }

    private static Expression bounded(Expression test, Scalar operator, List<Expression> operands) {
        boolean byDay = operands.get(0).is(Scalar.CAST) && operands.get(0).type() == Atom.DATE;
        Expression local = byDay ? operands.get(0).argument(0) : operands.get(0);
        if (!local.is(Scalar.AT_ZONE)
                || !(local.argument(1) instanceof Expression.Literal literal && literal.value() instanceof String id)) {
            return test;
        }
        List<LocalDateTime> constants = operands.stream()
                .skip(1)
                .flatMap(operand -> start(operand).stream())
                .sorted()
                .toList();
        if (constants.size() < operands.size() - 1) {
            return test;
        }
        LocalDateTime first = constants.get(0);
        LocalDateTime end = constants.get(constants.size() - 1).plus(1, byDay ? ChronoUnit.DAYS : ChronoUnit.MICROS);
        Map<Scalar, LocalDateTime> bounds = new EnumMap<>(Scalar.class);
        if (operator != Scalar.LT && operator != Scalar.LE) {
            bounds.put(Scalar.GE, operator == Scalar.GT ? end : first);
        }
        if (operator != Scalar.GT && operator != Scalar.GE) {
            bounds.put(Scalar.LT, operator == Scalar.LT ? first : end);
        }
        ZoneId zone;
        try {
            zone = ZoneId.of(id);
        } catch (DateTimeException spelledForSpark) {
            return test;
        }
        // Where clocks are set back, local time passes a bound twice. Wider bounds then only help the scan.
        boolean exact = operator != Scalar.IN && bounds.values().stream().noneMatch(bound -> changesNear(bound, zone));
        List<Expression> tests = new ArrayList<>();
        bounds.forEach((side, bound) -> tests.add(Expressions.test(
                side,
                local.argument(0),
                Operands.literal(bound.atZone(zone)
                        .toInstant()
                        .plus(MARGIN.multipliedBy(exact ? 0 : side == Scalar.GE ? -1 : 1))))));
        return Expressions.and(exact ? tests : Plans.concat(tests, List.of(test)));
    }

    /** Empty unless it is a constant of an ordinary year. */
    private static Optional<LocalDateTime> start(Expression operand) {
        Object value = operand instanceof Expression.Literal literal ? literal.value() : null;
        return Optional.ofNullable(
                        value instanceof LocalDate day
                                ? day.atStartOfDay()
                                : value instanceof LocalDateTime time ? time.truncatedTo(ChronoUnit.MICROS) : null)
                .filter(time -> time.getYear() >= 1 && time.getYear() <= 9999);
    }

    private static boolean changesNear(LocalDateTime time, ZoneId zone) {
        Instant instant = time.atZone(zone).toInstant();
        ZoneOffsetTransition next = zone.getRules().nextTransition(instant.minus(MARGIN));
        return next != null && next.getInstant().isBefore(instant.plus(MARGIN));
    }
}
