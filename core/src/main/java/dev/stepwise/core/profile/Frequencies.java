package dev.stepwise.core.profile;

import dev.stepwise.core.stats.KeyStats;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Estimates a key's spread in a whole source from its values in a sample. */
final class Frequencies {
    /** A value seen in more runs than this is surely known, and says nothing of how many were missed. */
    private static final int RARE = 10;

    private static final int FREQUENT_AT_LEAST = 16;
    private static final int MOST_FREQUENT = 64;
    private static final long ROW_BITS = (1 << 20) - 1;
    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    private record Tally(int firstRow, int rows) {}

    private Frequencies() {}

    /** Of the rows of a {@link Sample} that are set in {@code kept}. The domain is left at the distinct count. */
    static KeyStats of(
            List<Integer> runLengths,
            double fraction,
            List<List<@Nullable Object>> key,
            BitSet kept,
            ToLongFunction<List<?>> hash) {
        long[] entries = entries(key, kept);
        // Sorting brings equal keys together, in a fifth of the time that a map of boxed keys takes.
        Arrays.sort(entries);
        int[] runOf = runOfEachRow(runLengths);
        boolean whole = runLengths.size() == 1 || fraction == 1;
        int[] bySightings = new int[RARE + 2];
        List<Tally> common = new ArrayList<>();
        for (int first = 0, end; first < entries.length; first = end) {
            int runs = 1;
            for (end = first + 1; end < entries.length && sameKey(entries[first], entries[end]); end++) {
                runs += runOf[row(entries[end])] == runOf[row(entries[end - 1])] ? 0 : 1;
            }
            bySightings[Math.min(runs, RARE + 1)]++;
            // In sorted data one run can hold a single value that is not frequent at all.
            if (end - first >= FREQUENT_AT_LEAST && (runs > 1 || whole)) {
                common.add(new Tally(row(entries[first]), end - first));
            }
        }
        double rows = Math.max(1, kept.cardinality());
        Map<Long, Double> frequent = new HashMap<>();
        common.stream()
                .sorted(Comparator.comparingInt(tally -> -tally.rows()))
                .limit(MOST_FREQUENT)
                .forEach(tally -> frequent.put(
                        hash.applyAsLong(key.stream()
                                .map(column -> column.get(tally.firstRow()))
                                .toList()),
                        tally.rows() / rows));
        double distinct = distinct(bySightings, fraction);
        return new KeyStats(distinct, distinct, (kept.cardinality() - entries.length) / rows, frequent);
    }

    /** The share of the kept rows whose key differs from that of the one before. */
    static double changes(List<List<@Nullable Object>> key, BitSet kept) {
        long[] entries = entries(key, kept);
        long changes = IntStream.range(1, entries.length)
                .filter(i -> !sameKey(entries[i - 1], entries[i]))
                .count();
        return (changes + 1.0) / Math.max(1, kept.cardinality());
    }

    /** For each row without a null, a hash of its key above its number. */
    private static long[] entries(List<List<@Nullable Object>> key, BitSet kept) {
        long[] entries = new long[kept.cardinality()];
        int count = 0;
        for (int row = kept.nextSetBit(0); row >= 0; row = kept.nextSetBit(row + 1)) {
            long hash = 0;
            boolean present = true;
            for (int part = 0; part < key.size(); part++) {
                Object value = key.get(part).get(row);
                present &= value != null;
                hash = (Long.rotateLeft(hash, 29) + (value instanceof Long number ? number : Objects.hashCode(value)))
                        * GOLDEN_RATIO;
            }
            if (present) {
                entries[count++] = (hash & ~ROW_BITS) | row;
            }
        }
        return Arrays.copyOf(entries, count);
    }

    private static boolean sameKey(long a, long b) {
        return ((a ^ b) & ~ROW_BITS) == 0;
    }

    private static int row(long entry) {
        return (int) (entry & ROW_BITS);
    }

    private static int[] runOfEachRow(List<Integer> runs) {
        int[] runOf = new int[runs.stream().mapToInt(Integer::intValue).sum()];
        for (int run = 0, start = 0; run < runs.size(); start += runs.get(run++)) {
            Arrays.fill(runOf, start, start + runs.get(run), run);
        }
        return runOf;
    }

    /**
     * The first-order jackknife estimate over the rare values. A value counts once in each run, because neighbours in
     * a file repeat each other far more than random rows would.
     */
    private static double distinct(int[] bySightings, double fraction) {
        double rare = Arrays.stream(bySightings, 1, RARE + 1).sum();
        double sightings = IntStream.rangeClosed(1, RARE)
                .map(runs -> runs * bySightings[runs])
                .sum();
        return bySightings[RARE + 1] + (rare == 0 ? 0 : rare / (1 - (1 - fraction) * bySightings[1] / sightings));
    }
}
