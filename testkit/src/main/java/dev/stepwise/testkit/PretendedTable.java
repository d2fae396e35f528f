package dev.stepwise.testkit;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.stats.Count;
import dev.stepwise.core.stats.KeyStats;
import dev.stepwise.core.stats.Positions;
import dev.stepwise.core.stats.Profile;
import dev.stepwise.core.stats.Selectivity;
import dev.stepwise.core.stats.SourceProfile;
import dev.stepwise.core.stats.Width;
import dev.stepwise.dsl.internal.Internals;
import dev.stepwise.dsl.table.TableType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/** The profile of one table as a {@link Pretend} describes it. The maps are by column name. */
record PretendedTable(TableType<?, ?> table, long rows, Map<String, Long> distinct, Map<String, Double> hot)
        implements UnaryOperator<Profile> {
    /** A key that repeats in the real rows is taken to have this many rows for each value, unless told otherwise. */
    private static final double ROWS_PER_KEY = 10;

    private static final long HOT_KEY = 1;

    @Override
    public Profile apply(Profile real) {
        return scan -> scan.table().row().codec().equals(Internals.definitionOf(table))
                ? pretended(real.of(scan))
                : real.of(scan);
    }

    private SourceProfile pretended(SourceProfile real) {
        return new SourceProfile() {
            @Override
            public Traits traits() {
                return real.traits().withSparkRows((double) rows);
            }

            @Override
            public Optional<Count> rows(List<Expression> filters) {
                return Optional.of(Count.exactly((double) rows));
            }

            @Override
            public Optional<Selectivity> selectivity(List<Expression> filters) {
                return real.selectivity(filters);
            }

            @Override
            public Optional<Width> width(Slot column, List<Expression> filters) {
                double average = real.width(column, filters)
                        .orElse(Width.assumed(column.type()))
                        .average();
                return Optional.of(new Width(average, average * (double) rows));
            }

            @Override
            public Optional<Positions> positions(List<Expression> values, List<Expression> filters) {
                return real.positions(values, filters);
            }

            @Override
            public Optional<KeyStats> keys(List<Expression> key, List<Expression> filters) {
                Set<Slot> columns = Expressions.slots(key);
                double values = Math.min(
                        (double) rows,
                        columns.stream()
                                .mapToDouble(column -> valuesOf(column, real))
                                .reduce(1, (a, b) -> a * b));
                double share = columns.stream()
                        .mapToDouble(column -> hot.getOrDefault(column.name(), 0.0))
                        .reduce(1, (a, b) -> a * b);
                double kept = filters.isEmpty()
                        ? 1
                        : selectivity(filters).map(Selectivity::expected).orElse(1.0);
                return Optional.of(new KeyStats(values, values, 0, share > 0 ? Map.of(HOT_KEY, share) : Map.of())
                        .resized((double) rows, (double) rows * kept));
            }
        };
    }

    private double valuesOf(Slot column, SourceProfile real) {
        if (distinct.containsKey(column.name())) {
            return distinct.get(column.name()).doubleValue();
        }
        boolean unique = !hot.containsKey(column.name())
                && real.keys(List.of(column.ref()), List.of())
                        .flatMap(keys -> real.rows(List.of()).filter(count -> keys.distinct() >= count.expected()))
                        .isPresent();
        return (double) rows / (unique ? 1 : ROWS_PER_KEY);
    }
}
