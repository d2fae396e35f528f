package dev.stepwise.core.schema;

import dev.stepwise.core.QueryException;
import dev.stepwise.core.plan.check.NullChecks;
import dev.stepwise.core.plan.type.Field;
import dev.stepwise.core.plan.type.RowCodec;
import dev.stepwise.core.plan.type.Type;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.jspecify.annotations.Nullable;

/** Converts between the Java values of a row class and the values in a Spark {@link Row}. */
public final class SparkValues {
    private SparkValues() {}

    /** {@code path} names the column in an error. */
    public static @Nullable Object toSpark(@Nullable Object value, Type type, String path) {
        if (value == null || value instanceof Row) {
            return value;
        }
        if (value instanceof Enum<?> constant) {
            return constant.name();
        }
        if (value instanceof UUID) {
            return value.toString();
        }
        if (!isInRange(value)) {
            throw new QueryException(value + " in " + path + " is outside the times that Spark can hold");
        }
        if (type instanceof Type.Decimal decimal) {
            return decimal.exactly((BigDecimal) value)
                    .orElseThrow(() -> new QueryException(value + " does not fit " + path + ", a " + type));
        }
        if (type instanceof Type.Struct struct) {
            List<?> values = encode(struct.codec(), value);
            Object[] cells = new Object[values.size()];
            for (int i = 0; i < cells.length; i++) {
                Field field = struct.fields().get(i);
                cells[i] = toSpark(values.get(i), field.type(), below(path, field));
            }
            return RowFactory.create(cells);
        }
        return mapElements(value, type, (element, elementType) -> toSpark(element, elementType, path));
    }

    public static @Nullable Object toJava(@Nullable Object value, Type type, String path) {
        if (value == null) {
            return null;
        }
        if (type instanceof Type.Uuid) {
            return UUID.fromString((String) value);
        }
        if (type instanceof Type.Enumeration enumeration) {
            return Arrays.stream(enumeration.constants().getEnumConstants())
                    .filter(constant -> constant.name().equals(value))
                    .findFirst()
                    .orElseThrow(
                            () -> new QueryException(path + " holds '" + value + "', which is no constant of " + type));
        }
        if (type instanceof Type.Struct struct) {
            Object[] values = new Object[struct.fields().size()];
            for (int i = 0; i < values.length; i++) {
                Field field = struct.fields().get(i);
                values[i] = toJava(((Row) value).get(i), field.type(), below(path, field));
                if (values[i] == null && !field.nullable()) {
                    throw new QueryException(NullChecks.breach(path + "." + field.column()));
                }
            }
            return struct.codec().decode(Arrays.asList(values));
        }
        return mapElements(value, type, (element, elementType) -> toJava(element, elementType, path));
    }

    /** False for a day whose number does not fit an int, or a time whose microseconds do not fit a long. Spark would wrap it around. */
    public static boolean isInRange(Object value) {
        if (value instanceof LocalDate day) {
            return day.toEpochDay() == (int) day.toEpochDay();
        }
        long seconds = value instanceof Instant instant
                ? instant.getEpochSecond()
                : value instanceof LocalDateTime time ? time.toEpochSecond(ZoneOffset.UTC) : 0;
        return Math.abs(seconds) < Long.MAX_VALUE / 1_000_000;
    }

    // This runs for every cell, and the plain types never use their path.
    private static String below(String path, Field field) {
        return field.type() instanceof Type.Atom ? path : path + "." + field.column();
    }

    private interface Conversion {
        @Nullable
        Object apply(@Nullable Object value, Type type);
    }

    private static Object mapElements(Object value, Type type, Conversion conversion) {
        if (type instanceof Type.ListOf list) {
            return ((List<?>) value)
                    .stream()
                            .map(element -> conversion.apply(element, list.element()))
                            .toList();
        }
        if (type instanceof Type.MapOf map) {
            Map<@Nullable Object, @Nullable Object> converted = new LinkedHashMap<>();
            ((Map<?, ?>) value)
                    .forEach((k, v) -> converted.put(conversion.apply(k, map.key()), conversion.apply(v, map.value())));
            return Collections.unmodifiableMap(converted);
        }
        return value;
    }

    @SuppressWarnings("unchecked")
    private static <R> List<?> encode(RowCodec<R> codec, Object row) {
        return codec.encode((R) row);
    }
}
