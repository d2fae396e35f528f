package dev.stepwise.testkit;

import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;
import org.junit.platform.commons.support.ReflectionSupport;
import scala.jdk.javaapi.CollectionConverters;

/** A row as plain values: lists, maps, a Double for a finite floating number, a BigDecimal for an exact one, and anything else as it is. */
final class Cells {
    /** Stands for any finite number in a {@link #shape}. */
    enum Blank {
        NUMBER
    }

    /** NaN or an infinity, which is no Number here because it is near to nothing. */
    private record NotFinite(String name) {
        @Override
        public String toString() {
            return name;
        }
    }

    private Cells() {}

    /** By field name, or by position for a row that has no names. */
    static Map<String, @Nullable Object> of(@Nullable Object row) {
        Map<String, @Nullable Object> cells = new LinkedHashMap<>();
        Object value = unwrapped(row);
        if (value instanceof Record) {
            fields(value).forEach((name, field) -> cells.put(name, plain(field, false)));
        } else if (value instanceof List<?> values) {
            values.forEach(cell -> cells.put("column " + (cells.size() + 1), plain(cell, false)));
        } else {
            cells.put("value", plain(value, false));
        }
        return cells;
    }

    /** Of two plain values. */
    static boolean areEqual(@Nullable Object a, @Nullable Object b, Tolerance tolerance) {
        if (a instanceof Number x && b instanceof Number y && (a instanceof Double || b instanceof Double)) {
            return tolerance.accepts(x.doubleValue(), y.doubleValue());
        }
        if (a instanceof List<?> x && b instanceof List<?> y) {
            return x.size() == y.size()
                    && IntStream.range(0, x.size()).allMatch(i -> areEqual(x.get(i), y.get(i), tolerance));
        }
        if (a instanceof Map<?, ?> x && b instanceof Map<?, ?> y) {
            return x.keySet().equals(y.keySet())
                    && x.keySet().stream().allMatch(key -> areEqual(x.get(key), y.get(key), tolerance));
        }
        return Objects.equals(a, b);
    }

    /** A plain value without its numbers. Values that are equal under any tolerance have equal shapes. */
    static @Nullable Object shape(@Nullable Object value) {
        if (value instanceof Map<?, ?> map) {
            Map<@Nullable Object, @Nullable Object> entries = new HashMap<>();
            map.forEach((key, element) -> entries.put(key, shape(element)));
            return entries;
        }
        if (value instanceof List<?> list) {
            return list.stream().map(Cells::shape).toList();
        }
        return value instanceof Number ? Blank.NUMBER : value;
    }

    /** Adds the numbers of a plain value in the order of its shape, so that all values of one shape give them in the same order. */
    static void addNumbers(@Nullable Object value, @Nullable Object shape, List<Number> numbers) {
        if (value instanceof Map<?, ?> map && shape instanceof Map<?, ?> blanks) {
            blanks.forEach((key, blank) -> addNumbers(map.get(key), blank, numbers));
        } else if (value instanceof List<?> list && shape instanceof List<?> blanks) {
            IntStream.range(0, list.size()).forEach(i -> addNumbers(list.get(i), blanks.get(i), numbers));
        } else if (value instanceof Number number) {
            numbers.add(number);
        }
    }

    /** @param isKey a map's keys are looked up, so all of their numbers are exact */
    private static @Nullable Object plain(@Nullable Object given, boolean isKey) {
        Object value = unwrapped(given);
        if (value instanceof Number number) {
            return number(number, isKey);
        }
        if (value instanceof Record) {
            return plain(fields(value), isKey);
        }
        if (value instanceof Map<?, ?> map) {
            Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
            map.forEach((key, element) -> entries.put(plain(key, true), plain(element, isKey)));
            return entries;
        }
        if (value instanceof List<?> list) {
            return list.stream().map(element -> plain(element, isKey)).toList();
        }
        return value instanceof byte[] bytes ? Arrays.toString(bytes) : value;
    }

    private static Object number(Number number, boolean isKey) {
        if (!Double.isFinite(number.doubleValue())) {
            return new NotFinite(number.toString());
        }
        if (!isKey && (number instanceof Double || number instanceof Float)) {
            // By its digits, so that 0.1f is 0.1.
            return number instanceof Float ? Double.valueOf(number.toString()) : number;
        }
        BigDecimal exact = new BigDecimal(number.toString()).stripTrailingZeros();
        return exact.setScale(Math.max(0, exact.scale()), RoundingMode.UNNECESSARY);
    }

    private static @Nullable Object unwrapped(@Nullable Object value) {
        if (value instanceof Optional<?> optional) {
            return unwrapped(optional.orElse(null));
        }
        if (value instanceof Row row) {
            return IntStream.range(0, row.size()).mapToObj(row::get).toList();
        }
        if (value instanceof scala.collection.Map<?, ?> map) {
            return CollectionConverters.asJava(map);
        }
        return value instanceof scala.collection.Seq<?> list ? CollectionConverters.asJava(list) : value;
    }

    private static Map<String, @Nullable Object> fields(Object record) {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        for (RecordComponent field : record.getClass().getRecordComponents()) {
            fields.put(field.getName(), ReflectionSupport.invokeMethod(field.getAccessor(), record));
        }
        return fields;
    }
}
