package dev.stepwise.core.schema;

import static org.apache.spark.sql.functions.lit;

import dev.stepwise.core.plan.type.Type;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;

/** Decodes the values of a {@link StoredType}, as each of the declared types that holds them exactly. */
final class StoredValues {
    private static final long NANOS_PER_MICRO = 1000;

    private StoredValues() {}

    /** The types as which it can be declared, the most natural first. */
    static List<Type> types(StoredType stored) {
        return switch (stored.kind()) {
            case NANO_INSTANT -> List.of(Type.Atom.INSTANT, Type.Atom.LONG);
            case NANO_DATE_TIME -> List.of(Type.Atom.DATE_TIME, Type.Atom.LONG);
            case TIME_MILLIS, TIME_MICROS, TIME_NANOS -> List.of(Type.Atom.STRING);
            case UUID -> List.of(new Type.Uuid(), Type.Atom.STRING, Type.Atom.BINARY);
            case NULLS, OTHER -> List.of();
        };
    }

    /** What to do about a declaration that is not among the {@link #types}. */
    static String remedy(StoredType stored) {
        return switch (stored.kind()) {
            case NANO_INSTANT -> "declare it as Instant, or as long for the nanoseconds since 1970";
            case NANO_DATE_TIME -> "declare it as LocalDateTime, or as long for the nanoseconds since 1970";
            case TIME_MILLIS, TIME_MICROS, TIME_NANOS -> "declare it as String";
            case UUID -> "declare it as UUID, String or byte[]";
            case NULLS, OTHER -> "leave it out of the record, or write the file with another type";
        };
    }

    /** @param declared one of its {@link #types} */
    static Column decoded(Column raw, StoredType stored, Type declared, String path, Supplier<Column> file) {
        if (SparkTypes.of(declared).equals(StoredType.physical(stored))) {
            return raw;
        }
        return switch (stored.kind()) {
            case NANO_INSTANT -> functions.timestamp_micros(micros(raw, path, file.get()));
            // A cast from an instant would depend on the session's time zone.
            case NANO_DATE_TIME ->
                lit(LocalDate.EPOCH.atStartOfDay())
                        .plus(lit(Duration.ofNanos(NANOS_PER_MICRO)).multiply(micros(raw, path, file.get())));
            case TIME_MILLIS -> timeOfDay(raw.cast(DataTypes.LongType).multiply(1_000_000L));
            case TIME_MICROS -> timeOfDay(raw.multiply(NANOS_PER_MICRO));
            case TIME_NANOS -> timeOfDay(raw);
            case UUID ->
                functions.regexp_replace(
                        functions.lower(functions.hex(raw)), "^(.{8})(.{4})(.{4})(.{4})", "$1-$2-$3-$4-");
            case NULLS, OTHER -> throw new IllegalArgumentException(stored.typeName());
        };
    }

    private static Column micros(Column nanos, String path, Column file) {
        return functions
                .when(
                        nanos.mod(NANOS_PER_MICRO).notEqual(0L),
                        functions.raise_error(functions.concat(
                                file,
                                lit(": column '" + path + "' has a time that is finer than a microsecond;"
                                        + " declare it as long for the nanoseconds since 1970"))))
                .otherwise(quotient(nanos, NANOS_PER_MICRO));
    }

    /** As {@code 13:05:00}, with as many digits of a fraction as it needs. */
    private static Column timeOfDay(Column nanos) {
        long second = Duration.ofSeconds(1).toNanos();
        Column text = functions.format_string(
                "%02d:%02d:%02d.%09d",
                quotient(nanos, 3600 * second),
                quotient(nanos, 60 * second).mod(60L),
                quotient(nanos, second).mod(60L),
                nanos.mod(second));
        return functions.when(nanos.isNotNull(), functions.regexp_replace(text, "\\.?0+$", ""));
    }

    private static Column quotient(Column value, long divisor) {
        return functions.call_function("div", value, lit(divisor));
    }
}
