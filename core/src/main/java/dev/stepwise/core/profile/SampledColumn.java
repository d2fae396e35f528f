package dev.stepwise.core.profile;

import dev.stepwise.core.plan.type.Type;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One column of a sample. Its {@link PlainValues} are made only when they are asked for, since most questions need no more than to tell
 * them apart. Several threads may fill it, each its own rows.
 */
final class SampledColumn {
    static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    /** What a row takes beside its object, if it has one. */
    static final int ROW_BYTES = 13;

    private final Type type;

    /** A whole number or the digits of a decimal, and otherwise a hash. */
    private final long[] numbers;

    private final boolean[] present;
    private final @Nullable Object[] objects;

    /** Every row is null until it is set. */
    SampledColumn(Type type, int rows) {
        this.type = type;
        this.numbers = new long[rows];
        this.present = new boolean[rows];
        this.objects = new Object[rows];
    }

    static SampledColumn of(Type type, List<@Nullable Object> values) {
        SampledColumn column = new SampledColumn(type, values.size());
        IntStream.range(0, values.size()).forEach(row -> column.set(row, values.get(row)));
        return column;
    }

    Type type() {
        return type;
    }

    /** Of a decimal column, the digits at its type's scale. */
    void setNumber(int row, long number) {
        numbers[row] = number;
        present[row] = true;
    }

    /** A plain value, or the bytes of a text. */
    void set(int row, @Nullable Object value) {
        if (value != null) {
            setNumber(row, hash(value));
            objects[row] = value;
        }
    }

    void repeat(int earlier, int row) {
        numbers[row] = numbers[earlier];
        present[row] = present[earlier];
        objects[row] = objects[earlier];
    }

    private static long hash(Object value) {
        if (value instanceof String text) {
            return hash(text.getBytes(StandardCharsets.UTF_8));
        }
        if (value instanceof byte[] bytes) {
            long hash = 0;
            for (byte next : bytes) {
                hash = (hash + next + 1) * GOLDEN_RATIO;
            }
            return hash;
        }
        return value instanceof Long number
                ? number
                : value instanceof BigDecimal decimal
                        ? decimal.unscaledValue().longValue()
                        : value instanceof Double real ? Double.doubleToLongBits(real) : value.hashCode();
    }

    boolean isNull(int row) {
        return !present[row];
    }

    /** The same for equal values. */
    long number(int row) {
        return numbers[row];
    }

    /** Whether the numbers are in the order of the values. */
    boolean isOrdered() {
        return type.isInteger() || type == Type.Atom.DATE || type == Type.Atom.INSTANT || type == Type.Atom.DATE_TIME;
    }

    @Nullable
    Object get(int row) {
        Object value = objects[row];
        if (value instanceof byte[] text) {
            return new String(text, StandardCharsets.UTF_8);
        }
        if (value != null || !present[row]) {
            return value;
        }
        return type instanceof Type.Decimal decimal
                ? BigDecimal.valueOf(numbers[row], decimal.scale())
                : (Object) numbers[row];
    }

    /** NaN for a null. Spark orders a NaN after all numbers, so that is infinite here. */
    double position(int row) {
        return !(get(row) instanceof Number number)
                ? Double.NaN
                : Double.isNaN(number.doubleValue()) ? Double.POSITIVE_INFINITY : number.doubleValue();
    }

    /** Of the values that are text or bytes, over all rows. */
    double averageLength() {
        return Arrays.stream(objects)
                .mapToInt(value -> value instanceof String text
                        ? text.getBytes(StandardCharsets.UTF_8).length
                        : value instanceof byte[] text
                                ? text.length
                                : value instanceof ByteBuffer bytes ? bytes.remaining() : 0)
                .average()
                .orElse(0);
    }
}
