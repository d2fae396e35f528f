package dev.stepwise.core.planner.estimate;

import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.stats.Count;
import dev.stepwise.core.stats.KeyStats;
import dev.stepwise.core.stats.Width;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** The estimates of a query's result, column by column, for the queries that read that result from a cache. It holds numbers alone. */
public record ResultProfile(Optional<Count> rows, List<Width> widths, List<Optional<KeyStats>> columns) {
    public static ResultProfile of(Estimator estimator, Step plan) {
        return new ResultProfile(
                estimator.rows(plan),
                plan.output().stream().map(slot -> estimator.width(plan, slot)).toList(),
                plan.output().stream()
                        .map(slot -> estimator.keys(plan, List.of(slot.ref())))
                        .toList());
    }

    /** Of rows that must not be looked at. */
    public static ResultProfile unknown(Type.Struct row) {
        return new ResultProfile(
                Optional.empty(),
                row.fields().stream().map(field -> Width.assumed(field.type())).toList(),
                Collections.nCopies(row.fields().size(), Optional.empty()));
    }

    /** Of the columns at these positions together, which are taken to be independent. */
    public Optional<KeyStats> keys(List<Integer> positions) {
        double most = rows.map(Count::expected).orElse(Count.UNBOUNDED);
        return positions.stream()
                .map(columns::get)
                .reduce((a, b) -> a.flatMap(x -> b.map(
                        y -> KeyStats.even(Math.min(most, x.distinct() * y.distinct()), x.domain() * y.domain()))))
                .flatMap(keys -> keys);
    }
}
