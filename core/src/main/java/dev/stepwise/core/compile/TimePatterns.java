package dev.stepwise.core.compile;

import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.schema.DatePattern;
import dev.stepwise.core.schema.SparkValues;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/** Reads and writes times by a pattern. Spark's own functions go through the session's time zone, and follow its options. */
final class TimePatterns {
    private TimePatterns() {}

    static Column parse(Column text, String pattern, Type result) {
        return UserFunctions.fromCarrier(
                functions
                        .udf(new Parser(pattern, result), UserFunctions.carrier(result))
                        .apply(text),
                result);
    }

    static Column format(Column time, String pattern) {
        return functions
                .udf(new Printer(pattern, ZoneOffset.UTC), DataTypes.StringType)
                .apply(time);
    }

    static Column format(Column instant, String pattern, ZoneId zone) {
        return functions.udf(new Printer(pattern, zone), DataTypes.StringType).apply(functions.unix_micros(instant));
    }

    private static final class Parser implements UDF1<@Nullable String, @Nullable Object> {
        private final String pattern;
        private final Type result;
        private transient volatile @Nullable DatePattern compiled;

        Parser(String pattern, Type result) {
            this.pattern = pattern;
            this.result = result;
        }

        @Override
        public @Nullable Object call(@Nullable String text) {
            DatePattern reader = compiled;
            if (reader == null) {
                reader = new DatePattern(pattern, DatePattern.NO_CENTURY);
                compiled = reader;
            }
            return text == null
                    ? null
                    : reader.read(text.strip())
                            .flatMap(this::value)
                            .filter(SparkValues::isInRange)
                            .map(value -> UserFunctions.toCarrier(value, result))
                            .orElse(null);
        }

        private Optional<Object> value(TemporalAccessor read) {
            LocalTime time = Objects.requireNonNullElse(read.query(TemporalQueries.localTime()), LocalTime.MIDNIGHT);
            // The offset is surer than the zone, in which an hour may occur twice.
            Optional<ZoneId> zone = Optional.<ZoneId>ofNullable(read.query(TemporalQueries.offset()))
                    .or(() -> Optional.ofNullable(read.query(TemporalQueries.zone())));
            return Optional.ofNullable(read.query(TemporalQueries.localDate()))
                    .flatMap(day -> result == Type.Atom.INSTANT
                            ? zone.map(at -> day.atTime(time).atZone(at).toInstant())
                            : Optional.of(result == Type.Atom.DATE ? day : day.atTime(time)));
        }
    }

    /** Takes a date and time, or an instant's microseconds. */
    private static final class Printer implements UDF1<@Nullable Object, @Nullable String> {
        private final String pattern;
        private final ZoneId zone;
        private transient volatile @Nullable DateTimeFormatter compiled;

        Printer(String pattern, ZoneId zone) {
            this.pattern = pattern;
            this.zone = zone;
        }

        @Override
        public @Nullable String call(@Nullable Object time) {
            DateTimeFormatter format = compiled;
            if (format == null) {
                format = DateTimeFormatter.ofPattern(pattern, Locale.ENGLISH);
                compiled = format;
            }
            return time == null
                    ? null
                    : format.format(
                            time instanceof Long micros
                                    ? Instant.EPOCH
                                            .plus(micros, ChronoUnit.MICROS)
                                            .atZone(zone)
                                    : (LocalDateTime) time);
        }
    }
}
