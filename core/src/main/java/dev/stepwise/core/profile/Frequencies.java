package dev.stepwise.core.profile;

import dev.stepwise.core.catalyst.PlainValues;
import dev.stepwise.core.stats.KeyStats;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Estimates a key's spread in a whole source from its values in a sample. */
final class Frequencies {
    /** A value seen in more runs than this is surely known, and says nothing of how many were missed. */
    private static final int RARE = 10;

    private static final int FREQUENT_AT_LEAST = 16;
    private static final int MOST_FREQUENT = 64;

    private static final class Tally {
        int rows;
        int runs;
        int lastRun = -1;
    }

    private Frequencies() {}

    /** Of the sampled rows that are set in {@code kept}. The domain is left at the distinct count. */
    static KeyStats of(Sample sample, List<List<@Nullable Object>> key, BitSet kept) {
        Map<Object, Tally> tallies = new HashMap<>();
        int nulls = 0;
        int end = 0;
        List<Integer> runs = sample.runs();
        for (int run = 0; run < runs.size(); run++) {
            int start = end;
            end += runs.get(run);
            for (int row = kept.nextSetBit(start); row >= 0 && row < end; row = kept.nextSetBit(row + 1)) {
                Object value = valueAt(key, row);
                if (value == null) {
                    nulls++;
                    continue;
                }
                Tally tally = tallies.computeIfAbsent(value, v -> new Tally());
                tally.rows++;
                tally.runs += tally.lastRun == run ? 0 : 1;
                tally.lastRun = run;
            }
        }
        double rows = Math.max(1, kept.cardinality());
        Map<Long, Double> frequent = new HashMap<>();
        tallies.entrySet().stream()
                // In sorted data one run can hold a single value that is not frequent at all.
                .filter(e -> e.getValue().rows >= FREQUENT_AT_LEAST
                        && (e.getValue().runs > 1 || runs.size() == 1 || sample.fraction() == 1))
                .sorted(Comparator.comparingInt(e -> -e.getValue().rows))
                .limit(MOST_FREQUENT)
                .forEach(e -> frequent.put(
                        PlainValues.hash(e.getKey() instanceof List<?> parts ? parts : List.of(e.getKey())),
                        e.getValue().rows / rows));
        double distinct = distinct(tallies.values(), sample.fraction());
        return new KeyStats(distinct, distinct, nulls / rows, frequent);
    }

    private static @Nullable Object valueAt(List<List<@Nullable Object>> key, int row) {
        if (key.size() == 1) {
            return key.get(0).get(row);
        }
        List<@Nullable Object> parts = new ArrayList<>(key.size());
        key.forEach(column -> parts.add(column.get(row)));
        return parts.contains(null) ? null : parts;
    }

    /**
     * The first-order jackknife estimate over the rare values. A value counts once in each run, because neighbours in
     * a file repeat each other far more than random rows would.
     */
    private static double distinct(Collection<Tally> tallies, double fraction) {
        double rare = 0;
        double sightings = 0;
        double once = 0;
        for (Tally tally : tallies) {
            if (tally.runs <= RARE) {
                rare++;
                sightings += tally.runs;
                once += tally.runs == 1 ? 1 : 0;
            }
        }
        return tallies.size() - rare + (rare == 0 ? 0 : rare / (1 - (1 - fraction) * once / sightings));
    }
}
