package dev.stepwise.dsl.expr;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.plan.type.Type.Atom;
import dev.stepwise.core.schema.DatePattern;
import dev.stepwise.dsl.internal.CallSite;
import dev.stepwise.dsl.internal.Operands;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Converts between times and text. Nothing is guessed, and no offset is dropped. */
final class TimeTexts {
    private static final String DAY = "^\\s*\\d{4}-\\d{1,2}-\\d{1,2}";
    private static final String LOCAL = DAY + "([T ]\\d{1,2}(:\\d{1,2}(:\\d{1,2}(\\.\\d*)?)?)?)?\\s*$";
    private static final String TO_MINUTE = DAY + "[T ]\\d{1,2}:\\d{2}";
    private static final String ZONED =
            TO_MINUTE + "(:\\d{2}(\\.\\d*)?)? ?(Z|UTC|GMT|[+-][\\d:]+|[A-Za-z]+/[\\w/+-]+)\\s*$";

    private TimeTexts() {}

    /** Of ISO 8601, and null for any other text. Spark's own cast also takes 202603 for a year, and ignores what follows a day. */
    static Expression parsed(Expression text, Type to) {
        if (to != Atom.INSTANT) {
            return Scalar.TRY_CAST.of(to, Expressions.only(matches(text, LOCAL), text));
        }
        // Spark reads an offset only after the seconds.
        Expression withSeconds = Scalar.REGEX_REPLACE.of(
                Atom.STRING, text, Expressions.literal(TO_MINUTE + "(?!:)"), Expressions.literal("$0:00"));
        return Scalar.TRY_CAST.of(to, Expressions.only(matches(text, ZONED), withSeconds));
    }

    /** What a text must be, for the message where it is not. */
    static String expected(Type to) {
        return to == Atom.INSTANT
                ? "an instant is written as 2026-03-05T23:30:00Z or with an offset; without one, use toDateTime().toInstant(zone)"
                : "it is written as 2026-03-05 or 2026-03-05T23:30:00; with an offset, use toMoment().atZone(zone); for another spelling, give a pattern";
    }

    /** Null where the text does not fit the pattern. */
    static Expression parsed(Expression text, String pattern, Type to) {
        return slip(pattern)
                .or(() -> problem(pattern, to))
                .map(problem -> CallSite.mistake(to, problem))
                .orElseGet(() -> Scalar.PARSE_TIME.of(to, text, Expressions.literal(pattern)));
    }

    /** A letter that is valid, but nearly always meant for its twin in the other case. */
    private static Optional<String> slip(String pattern) {
        String letters = pattern.replaceAll("'[^']*'", "");
        return Stream.of(
                        StringUtils.containsAny(letters, "YwWec")
                                ? "counts weeks from Sunday; the year is yyyy, and weekOfYear() gives the week"
                                : "",
                        letters.contains("D") && StringUtils.containsAny(letters, "ML")
                                ? "has the day of the year beside a month; the day of the month is dd"
                                : "",
                        letters.contains("h") && !StringUtils.containsAny(letters, "aB")
                                ? "has hh without a for AM and PM; the hour of the day is HH"
                                : "",
                        letters.contains("m")
                                        && StringUtils.containsAny(letters, "yud")
                                        && !StringUtils.containsAny(letters, "HhkK")
                                ? "has minutes but no hour; the month is MM"
                                : "")
                .filter(problem -> !problem.isEmpty())
                .findFirst()
                .map(problem -> "'" + pattern + "' " + problem);
    }

    private static Optional<String> problem(String pattern, Type to) {
        TemporalAccessor read;
        try {
            read = new DatePattern(DatePattern.checked(pattern), DatePattern.NO_CENTURY)
                    .readExample()
                    .orElse(LocalDate.MAX);
        } catch (IllegalArgumentException | DateTimeException e) {
            return Optional.of("'" + pattern + "' cannot be used: " + e.getMessage());
        }
        if (read.get(ChronoField.YEAR) >= DatePattern.NO_CENTURY) {
            return Optional.of(
                    "the year of '" + pattern + "' has no century; write yyyy, and if the text has none, put it in");
        }
        boolean zoned = read.query(TemporalQueries.zone()) != null;
        return Optional.of("'" + pattern
                        + (zoned
                                ? "' has an offset or zone, so use toMoment(pattern).atZone(zone)"
                                : "' has no offset or zone, so use toDateTime(pattern).toInstant(zone)"))
                .filter(any -> zoned != (to == Atom.INSTANT));
    }

    static Expression formatted(Expression local, String pattern) {
        return formatted(
                pattern,
                local.type() == Atom.DATE ? LocalDate.EPOCH : LocalDate.EPOCH.atStartOfDay(),
                Operands.widened(local, Atom.DATE_TIME),
                Expressions.literal(pattern));
    }

    static Expression formatted(Expression instant, String pattern, ZoneId zone) {
        return formatted(
                pattern,
                Instant.EPOCH.atZone(zone),
                instant,
                Expressions.literal(pattern),
                Expressions.literal(zone.getId()));
    }

    private static Expression formatted(String pattern, TemporalAccessor example, Expression... arguments) {
        try {
            var unused = DateTimeFormatter.ofPattern(pattern, Locale.ENGLISH).format(example);
            return slip(pattern)
                    .map(problem -> CallSite.mistake(Atom.STRING, problem))
                    .orElseGet(() -> Scalar.FORMAT_TIME.of(Atom.STRING, arguments));
        } catch (IllegalArgumentException | DateTimeException e) {
            return CallSite.mistake(Atom.STRING, "'" + pattern + "' cannot format this value: " + e.getMessage());
        }
    }

    private static Expression matches(Expression text, String regex) {
        return Expressions.test(Scalar.MATCHES, text, Expressions.literal(regex));
    }
}
