package dev.stepwise.core.schema;

import static org.apache.commons.lang3.Validate.isTrue;

import java.text.ParsePosition;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A pattern of {@code java.time}, which takes no day that does not exist, and guesses no century. */
public final class DatePattern {
    /** Where a year of two digits lands if no century is given. Its calendar is that of 2000. */
    public static final int NO_CENTURY = 100_000;

    private static final Pattern SHORT_YEAR = Pattern.compile("'[^']*'|(?<![yu])([yu]{1,2})(?![yu])");

    private final DateTimeFormatter format;

    public DatePattern(String pattern, int twoDigitYearsFrom) {
        DateTimeFormatterBuilder builder = new DateTimeFormatterBuilder().parseCaseInsensitive();
        int done = 0;
        for (Matcher year = SHORT_YEAR.matcher(pattern); year.find(); ) {
            if (year.group(1) != null) {
                builder.appendPattern(pattern.substring(done, year.start()))
                        .appendValueReduced(
                                ChronoField.YEAR, 2, year.group(1).length() == 2 ? 2 : 4, twoDigitYearsFrom);
                done = year.end();
            }
        }
        builder.appendPattern(pattern.substring(done));
        // A strict formatter takes y for a year only in a known era.
        this.format = (pattern.contains("y") ? builder.parseDefaulting(ChronoField.ERA, 1) : builder)
                .toFormatter(Locale.ENGLISH)
                .withResolverStyle(ResolverStyle.STRICT);
    }

    /** Refuses a pattern that would drop a part of what it reads, as {@code hh:mm} does the hour. */
    public static String checked(String pattern) {
        DatePattern whole = new DatePattern(pattern, 2000);
        boolean readsAll = whole.readExample()
                .filter(read -> read.query(TemporalQueries.localDate()) != null)
                .filter(read -> read.query(TemporalQueries.localTime()) != null
                        || Stream.of(ChronoField.values())
                                .noneMatch(part -> part.isTimeBased() && read.isSupported(part)))
                .isPresent();
        isTrue(
                readsAll,
                "the pattern '%s' gives no whole day or time; yyyy is the year, MM the month, dd the day, mm the minute, and HH the hour, or hh with a for AM and PM",
                pattern);
        return pattern;
    }

    /** What the pattern reads back from a time of 2026 that it has written. */
    public Optional<TemporalAccessor> readExample() {
        return read(format.format(ZonedDateTime.of(2026, 3, 24, 13, 5, 7, 0, ZoneId.of("UTC"))));
    }

    /** Empty unless all of the text fits. */
    public Optional<TemporalAccessor> read(String text) {
        ParsePosition position = new ParsePosition(0);
        return Optional.ofNullable((TemporalAccessor) format.toFormat().parseObject(text, position))
                .filter(read -> position.getIndex() == text.length());
    }
}
