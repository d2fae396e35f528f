package dev.stepwise.core.profile;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** The values that some columns have together in rows of a sample, numbered from 0. All counting is done on these codes. */
final class SampledKey {
    private static final int FIRST_CAPACITY = 256;

    private final List<SampledColumn> parts;
    private final int[] codes;

    /** By code. */
    private int[] firstRows = new int[FIRST_CAPACITY];

    private long[] hashes = new long[FIRST_CAPACITY];
    private final BitSet withNull = new BitSet();
    private int values;

    /** Each code plus one, at the place of its hash. A map of boxed keys would take most of a pre-pass's time. */
    private int[] table = new int[2 * FIRST_CAPACITY];

    SampledKey(List<SampledColumn> parts, BitSet rows) {
        SampledColumn[] columns = parts.toArray(SampledColumn[]::new);
        this.parts = parts;
        this.codes = new int[rows.length()];
        int code = -1;
        for (int row = rows.nextSetBit(0); row >= 0; row = rows.nextSetBit(row + 1)) {
            long hash = 0;
            boolean hasNull = false;
            for (SampledColumn part : columns) {
                hasNull |= part.isNull(row);
                hash = (Long.rotateLeft(hash, 29) + (part.isNull(row) ? Long.MIN_VALUE : part.number(row)))
                        * SampledColumn.GOLDEN_RATIO;
            }
            if (code < 0 || hashes[code] != hash) {
                int place = place(hash);
                code = table[place] > 0 ? table[place] - 1 : add(place, hash, row, hasNull);
            }
            codes[row] = code;
        }
    }

    private int add(int place, long hash, int row, boolean hasNull) {
        firstRows[values] = row;
        hashes[values] = hash;
        withNull.set(values, hasNull);
        table[place] = ++values;
        if (values == hashes.length) {
            firstRows = Arrays.copyOf(firstRows, 4 * values);
            hashes = Arrays.copyOf(hashes, 4 * values);
            table = new int[8 * values];
            for (int code = 0; code < values; code++) {
                table[place(hashes[code])] = code + 1;
            }
        }
        return values - 1;
    }

    private int place(long hash) {
        int place = (int) (hash >>> Long.numberOfLeadingZeros(table.length - 1));
        while (table[place] != 0 && hashes[table[place] - 1] != hash) {
            place = (place + 1) & (table.length - 1);
        }
        return place;
    }

    int values() {
        return values;
    }

    long bytes() {
        return Integer.BYTES * ((long) codes.length + firstRows.length + table.length)
                + Long.BYTES * (long) hashes.length;
    }

    int width() {
        return parts.size();
    }

    int code(int row) {
        return codes[row];
    }

    int firstRow(int code) {
        return firstRows[code];
    }

    boolean hasNull(int code) {
        return withNull.get(code);
    }

    List<@Nullable Object> value(int code) {
        return parts.stream()
                .<@Nullable Object>map(part -> part.get(firstRows[code]))
                .toList();
    }

    /** The code here of another key's value; negative where it does not occur. */
    int find(SampledKey other, int code) {
        return table[place(other.hashes[code])] - 1;
    }

    /** How many of the rows have each code. */
    int[] counts(BitSet rows) {
        int[] counts = new int[values];
        for (int row = rows.nextSetBit(0); row >= 0; row = rows.nextSetBit(row + 1)) {
            counts[codes[row]]++;
        }
        return counts;
    }

    /** Those of the rows whose code passes. */
    BitSet where(BitSet rows, IntPredicate test) {
        BitSet passing = new BitSet();
        for (int row = rows.nextSetBit(0); row >= 0; row = rows.nextSetBit(row + 1)) {
            if (test.test(codes[row])) {
                passing.set(row);
            }
        }
        return passing;
    }

    /** Passes the codes without a null that are not known to lie outside the range of the other's values in these rows. */
    IntPredicate near(SampledKey other, BitSet otherRows) {
        if (width() > 1 || !parts.get(0).isOrdered()) {
            return code -> !hasNull(code);
        }
        SampledColumn theirs = other.parts.get(0);
        LongSummaryStatistics range = otherRows.stream()
                .filter(row -> !theirs.isNull(row))
                .mapToLong(theirs::number)
                .summaryStatistics();
        SampledColumn own = parts.get(0);
        return code -> own.number(firstRows[code]) >= range.getMin()
                && own.number(firstRows[code]) <= range.getMax()
                && !hasNull(code);
    }

    /** The share of the rows whose key has no null and differs from that of the one before. */
    double changes(BitSet rows) {
        int changes = 0;
        int last = -1;
        for (int row = rows.nextSetBit(0); row >= 0; row = rows.nextSetBit(row + 1)) {
            if (codes[row] != last && !hasNull(codes[row])) {
                changes++;
                last = codes[row];
            }
        }
        return Math.max(1.0, changes) / Math.max(1, rows.cardinality());
    }
}
