package dev.stepwise.tests.planner.rules;

import dev.stepwise.annotations.Digits;
import dev.stepwise.annotations.Table;
import dev.stepwise.core.decision.Evidence;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.stats.Count;
import dev.stepwise.core.stats.KeyStats;
import dev.stepwise.core.stats.Positions;
import dev.stepwise.core.stats.Profile;
import dev.stepwise.core.stats.Selectivity;
import dev.stepwise.core.stats.SourceProfile;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What a pre-pass might have found in three tables. A column that is not listed is unique. */
record Facts(Map<String, Double> rows, Map<String, KeyStats> keys, double kept, boolean repeatable) implements Profile {
    @Table
    record Sale(
            long id,
            long customerId,
            @Nullable Long couponId,
            int storeId,
            int channel,
            long soldAt,
            long cents,
            @Digits(precision = 18, scale = 2) BigDecimal price,
            double weight,
            String note) {}

    @Table
    record Customer(long id, int storeId, String name, long since, long until) {}

    @Table
    record Store(int id, String city) {}

    /** Only the stores can be broadcast, no key is skewed, and a filter keeps one row in a hundred. */
    static final Facts EVEN = new Facts(Map.of("sale", 2e9, "customer", 1e8, "store", 1e3), Map.of(), 0.01, true)
            .distinct("sale.customer_id", 1e8)
            .distinct("sale.coupon_id", 1e8)
            .distinct("sale.store_id", 1e3)
            .distinct("sale.channel", 5)
            .distinct("customer.store_id", 1e3)
            .distinct("store.city", 100);

    static final Facts TINY = EVEN.rows("sale", 2000).rows("customer", 100).rows("store", 10);

    Facts rows(String table, double count) {
        return new Facts(with(rows, table, count), keys, kept, repeatable);
    }

    Facts distinct(String column, double count) {
        return new Facts(rows, with(keys, column, KeyStats.even(count, count)), kept, repeatable);
    }

    /** The same value is the hot one in every column. */
    Facts hot(String column, double share) {
        return new Facts(rows, with(keys, column, new KeyStats(1e8, 1e8, 0, Map.of(7L, share))), kept, repeatable);
    }

    Facts nulls(String column, double share) {
        return new Facts(rows, with(keys, column, new KeyStats(1e8, 1e8, share, Map.of())), kept, repeatable);
    }

    Facts filtersKeep(double share) {
        return new Facts(rows, keys, share, repeatable);
    }

    Facts differingBetweenReads() {
        return new Facts(rows, keys, kept, false);
    }

    @Override
    public SourceProfile of(Scan scan) {
        String table = scan.table().name();
        double count = rows.get(table);
        return new SourceProfile() {
            @Override
            public Traits traits() {
                return Traits.stored(count, repeatable, true, List.of(), List.of());
            }

            @Override
            public Optional<Count> rows(List<Expression> filters) {
                return Optional.of(Count.exactly(count));
            }

            @Override
            public Optional<Selectivity> selectivity(List<Expression> filters) {
                double share = shareOf(filters);
                return Optional.of(new Selectivity(share, share, Evidence.SAMPLE));
            }

            @Override
            public Optional<KeyStats> keys(List<Expression> key, List<Expression> filters) {
                List<KeyStats> columns = Expressions.slots(key).stream()
                        .map(slot -> keys.getOrDefault(table + "." + slot.name(), KeyStats.even(count, count)))
                        .toList();
                // Whole numbers are dense, so blocks of them are fewer.
                double all = Math.min(
                        key.stream()
                                        .anyMatch(part -> part.is(Scalar.SHIFT_RIGHT)
                                                && part.argument(0).is(Scalar.COALESCE))
                                ? count / 16
                                : count,
                        columns.stream().mapToDouble(KeyStats::distinct).reduce(1, (a, b) -> a * b));
                KeyStats stats = columns.size() == 1
                        ? new KeyStats(
                                all,
                                all,
                                columns.get(0).nullShare(),
                                columns.get(0).frequent())
                        : KeyStats.even(all, all);
                return Optional.of(shareOf(filters) < 1 ? stats.resized(count, count * kept) : stats);
            }

            /** Points lie evenly, and the second value of a row is a little above its first. */
            @Override
            public Optional<Positions> positions(List<Expression> values, List<Expression> filters) {
                return Optional.of(new Positions(IntStream.range(0, values.size())
                        .mapToObj(column -> IntStream.range(0, 2000)
                                .mapToObj(row -> row * 1e6 + column)
                                .toList())
                        .toList()));
            }
        };
    }

    private double shareOf(List<Expression> filters) {
        return filters.stream().allMatch(filter -> filter.is(Scalar.IS_NOT_NULL)) ? 1 : kept;
    }

    private static <V> Map<String, V> with(Map<String, V> map, String key, V value) {
        Map<String, V> more = new HashMap<>(map);
        more.put(key, value);
        return Map.copyOf(more);
    }
}
