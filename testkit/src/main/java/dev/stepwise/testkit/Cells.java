package dev.stepwise.testkit;

import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.platform.commons.support.ReflectionSupport;

/** A row as plain values that are equal when a reader would call them so. */
final class Cells {
    private Cells() {}

    /** By field name, or by position for a row that has no names. */
    static Map<String, @Nullable Object> of(@Nullable Object row) {
        Map<String, @Nullable Object> cells = new LinkedHashMap<>();
        if (row instanceof Record) {
            for (RecordComponent field : row.getClass().getRecordComponents()) {
                cells.put(field.getName(), plain(ReflectionSupport.invokeMethod(field.getAccessor(), row)));
            }
        } else if (row instanceof List<?> values) {
            values.forEach(value -> cells.put("column " + (cells.size() + 1), plain(value)));
        } else {
            cells.put("value", plain(row));
        }
        return cells;
    }

    private static @Nullable Object plain(@Nullable Object value) {
        if (value instanceof Number number && Double.isFinite(number.doubleValue())) {
            BigDecimal exact = new BigDecimal(number.toString()).stripTrailingZeros();
            return exact.setScale(Math.max(0, exact.scale()), RoundingMode.UNNECESSARY);
        }
        if (value instanceof Map<?, ?> map) {
            Map<@Nullable Object, @Nullable Object> entries = new HashMap<>();
            map.forEach((key, element) -> entries.put(plain(key), plain(element)));
            return entries;
        }
        if (value instanceof List<?> list) {
            return list.stream().map(Cells::plain).toList();
        }
        return value instanceof Record ? of(value) : value instanceof byte[] bytes ? Arrays.toString(bytes) : value;
    }
}
