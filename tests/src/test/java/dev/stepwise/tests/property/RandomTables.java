package dev.stepwise.tests.property;

import dev.stepwise.annotations.Digits;
import dev.stepwise.annotations.Table;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Three small tables with nulls, duplicates, a hot key, NaN, negative zero and extreme values. One may be empty. */
record RandomTables(List<List<Cell>> tables) {
    @Table
    record Cell(
            @Nullable Long k,
            @Nullable String s,
            @Nullable Double d,
            @Nullable @Digits(precision = 30, scale = 2) BigDecimal m,
            @Nullable Long v) {}

    private static final List<Long> KEYS =
            Arrays.asList(null, null, 0L, 2L, 3L, 63L, 64L, -1L, Long.MIN_VALUE, Long.MAX_VALUE);
    private static final List<String> TEXTS = Arrays.asList(null, "", "a", "a", "a", "A", "abc", "åabc\n", "å");
    private static final List<Double> DOUBLES =
            Arrays.asList(null, Double.NaN, 0.0, -0.0, 1.5, Double.NEGATIVE_INFINITY, Double.MAX_VALUE);
    private static final List<String> AMOUNTS =
            Arrays.asList(null, "0.01", "-7.50", "12.00", "99999999999999999999.99");

    static RandomTables of(Random random) {
        return new RandomTables(IntStream.range(0, 3)
                .mapToObj(table -> IntStream.range(0, random.nextInt(12) == 0 ? 0 : 30 + random.nextInt(10))
                        .mapToObj(row -> new Cell(
                                row < 17 && table < 2 ? Long.valueOf(1) : pick(random, KEYS),
                                pick(random, TEXTS),
                                pick(random, DOUBLES),
                                Optional.ofNullable(pick(random, AMOUNTS))
                                        .map(BigDecimal::new)
                                        .orElse(null),
                                random.nextInt(6) == 0 ? null : Long.valueOf(random.nextInt(9) - 3)))
                        .toList())
                .toList());
    }

    static <T> T pick(Random random, List<T> values) {
        return values.get(random.nextInt(values.size()));
    }
}
