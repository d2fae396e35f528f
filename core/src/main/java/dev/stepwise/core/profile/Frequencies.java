package dev.stepwise.core.profile;

import dev.stepwise.core.stats.KeyStats;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/** Estimates a key's spread in a whole source from its values in a sample. */
final class Frequencies {
    /** A value seen in more runs than this says nothing of how many were missed. */
    private static final int RARE = 2;

    private static final int FREQUENT_AT_LEAST = 16;
    private static final int MOST_FREQUENT = 64;

    /** In sorted data a value fills much of one run without being frequent, unless the others take far less. */
    private static final int OUTLYING = 16;

    private Frequencies() {}

    /** Of the kept rows of a sample. The domain is left at the distinct count, and {@code hash} names a frequent value. */
    static KeyStats of(Sample sample, SampledKey key, BitSet kept, ToLongFunction<List<?>> hash) {
        int[] rowsOf = key.counts(kept);
        int[] runsOf = runsOfEachValue(sample, key, kept);
        double rows = Math.max(1, kept.cardinality());
        boolean whole = sample.runs().size() == 1 || sample.fraction() == 1;
        double outlying = OUTLYING
                * Math.max(
                        FREQUENT_AT_LEAST / 2.0,
                        rows / Math.max(1, Arrays.stream(runsOf).sum()));

        int[] bySightings = new int[RARE + 2];
        // These are fewer and repeat more often, which would hide how many of the others were missed.
        int[] withNulls = new int[RARE + 2];
        List<Integer> common = new ArrayList<>();
        int nulls = 0;
        for (int code = 0; code < key.values(); code++) {
            boolean hasNull = key.hasNull(code);
            nulls += hasNull ? rowsOf[code] : 0;
            (hasNull ? withNulls : bySightings)[Math.min(runsOf[code], RARE + 1)]++;
            if (rowsOf[code] >= FREQUENT_AT_LEAST
                    && !hasNull
                    && (runsOf[code] > 1 || whole || rowsOf[code] > outlying)) {
                common.add(code);
            }
        }
        Map<Long, Double> frequent = new HashMap<>();
        common.stream()
                .sorted(Comparator.comparingInt(code -> -rowsOf[code]))
                .limit(MOST_FREQUENT)
                .forEach(code -> frequent.put(hash.applyAsLong(key.value(code)), rowsOf[code] / rows));
        double distinct = distinct(bySightings, sample.fraction())
                + (key.width() > 1 ? distinct(withNulls, sample.fraction()) : 0);
        return new KeyStats(distinct, distinct, nulls / rows, frequent);
    }

    /** In how many runs each value was seen. */
    private static int[] runsOfEachValue(Sample sample, SampledKey key, BitSet rows) {
        int[] runs = new int[key.values()];
        int[] lastEnd = new int[runs.length];
        int end = 0;
        int row = rows.nextSetBit(0);
        for (int length : sample.runs()) {
            for (end += length; row >= 0 && row < end; row = rows.nextSetBit(row + 1)) {
                int code = key.code(row);
                runs[code] += lastEnd[code] == end ? 0 : 1;
                lastEnd[code] = end;
            }
        }
        return runs;
    }

    /**
     * Chao's estimate for a sample without replacement, from the values that were seen once and twice. A value counts once in each run,
     * because neighbours in a file repeat each other far more than random rows would.
     */
    private static double distinct(int[] bySightings, double fraction) {
        double once = bySightings[1];
        double missed =
                once == 0 || fraction == 1 ? 0 : once * once / (2 * bySightings[2] + once * fraction / (1 - fraction));
        return once + bySightings[2] + bySightings[RARE + 1] + missed;
    }
}
