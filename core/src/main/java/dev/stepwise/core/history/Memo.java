package dev.stepwise.core.history;

import static com.google.common.base.Preconditions.checkArgument;

import dev.stepwise.core.stats.KeyStats;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * All that is remembered of one query. Every map is keyed by a fingerprint.
 *
 * @param steady false once two runs on inputs of the same size have measured very different things, as a literal can cause
 * @param volumes the rows of each source when it was sampled
 * @param rows what each step put out
 * @param skew the share by which the largest partition of each shuffled join input stood out
 * @param estimates what the sample said of sizes, selectivities and order
 * @param keys what it said of keys
 * @param unanswered the questions that it had no answer to
 */
public record Memo(
        boolean steady,
        Map<String, Double> volumes,
        Map<String, Double> rows,
        Map<String, Double> skew,
        Map<String, Estimate> estimates,
        Map<String, KeyStats> keys,
        Set<String> unanswered) {
    static final Memo EMPTY = new Memo(true, Map.of(), Map.of(), Map.of(), Map.of(), Map.of(), Set.of());

    private static final int MOST_NUMBERS = 1000;
    private static final int MOST_KEYS = 200;

    /** A number, what it could plausibly reach, and whether it was partly guessed. */
    public record Estimate(double expected, double high, boolean guessed) {
        public Estimate {
            checkArgument(isAmount(expected) && isAmount(high));
        }
    }

    public Memo {
        volumes = Map.copyOf(volumes);
        rows = atMost(MOST_NUMBERS, rows);
        skew = atMost(MOST_NUMBERS, skew);
        estimates = atMost(MOST_NUMBERS, estimates);
        keys = atMost(MOST_KEYS, keys);
        unanswered = unanswered.stream().limit(MOST_NUMBERS).collect(Collectors.toUnmodifiableSet());
        checkArgument(Stream.of(volumes, rows, skew)
                .flatMap(numbers -> numbers.values().stream())
                .allMatch(Memo::isAmount));
    }

    private static boolean isAmount(double number) {
        return number >= 0 && Double.isFinite(number);
    }

    private static <V> Map<String, V> atMost(int count, Map<String, V> entries) {
        return entries.entrySet().stream()
                .limit(count)
                .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));
    }
}
