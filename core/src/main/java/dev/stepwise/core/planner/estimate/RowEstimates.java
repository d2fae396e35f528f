package dev.stepwise.core.planner.estimate;

import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.Explode;
import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Limit;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Sieve;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.Transform;
import dev.stepwise.core.plan.Union;
import dev.stepwise.core.plan.type.TableSpec;
import dev.stepwise.core.stats.Count;
import dev.stepwise.core.stats.Selectivity;
import dev.stepwise.core.stats.SourceProfile;
import java.util.List;
import java.util.Optional;

/** How many rows each kind of step puts out. */
record RowEstimates(Estimator estimator) {
    private static final double LIST_LENGTH = 4;

    Optional<Count> of(Step step) {
        Optional<Origin> scan = Origin.ofFilteredScan(step, List.of());
        if (scan.isPresent()) {
            return ofScan(scan.get());
        }
        if (step instanceof Join join) {
            return new JoinEstimates(estimator, join).rows();
        }
        if (step instanceof Sieve sieve) {
            return estimator.rows(sieve.exact());
        }
        if (step instanceof Transform transform) {
            return declared(transform.result());
        }
        Optional<Count> input = estimator.rows(step.inputs().get(0));
        if (step instanceof Filter filter) {
            return input.map(
                    rows -> rows.filtered(new Selectivities(estimator, filter.input()).of(filter.condition())));
        }
        if (step instanceof Aggregate aggregate) {
            return aggregate.keys().isEmpty()
                    ? Optional.of(Count.exactly(1))
                    : input.map(rows -> groups(aggregate, rows));
        }
        if (step instanceof Limit limit) {
            Count rows = input.orElse(Count.exactly(limit.rows()));
            return Optional.of(
                    new Count(rows.expected(), rows.high(), Math.min(rows.atMost(), limit.rows()), rows.evidence()));
        }
        if (step instanceof Union union) {
            return input.flatMap(a -> estimator
                    .rows(union.right())
                    .map(b -> new Count(
                            a.expected() + b.expected(),
                            a.high() + b.high(),
                            a.atMost() + b.atMost(),
                            a.evidence().weaker(b.evidence()))));
        }
        return step instanceof Explode
                ? input.map(rows -> new Count(
                        rows.expected() * LIST_LENGTH,
                        rows.high() * LIST_LENGTH * 10,
                        Count.UNBOUNDED,
                        Count.Evidence.GUESS))
                : input;
    }

    private Optional<Count> ofScan(Origin origin) {
        SourceProfile source = estimator.source(origin.scan());
        Optional<Count> measured = source.rows(origin.filters());
        Optional<Count> read = measured.filter(rows -> rows.evidence() != Count.Evidence.GUESS)
                .or(() -> declared(origin.scan().table()))
                .or(() -> measured);
        if (origin.filters().isEmpty()) {
            return read;
        }
        return read.map(rows -> rows.filtered(source.selectivity(origin.filters())
                .orElseGet(() -> origin.filters().stream()
                        .map(filter -> Selectivities.unmeasured(origin.scan(), filter))
                        .reduce(Selectivity.ALL, Selectivity::and))));
    }

    private static Optional<Count> declared(TableSpec table) {
        double rows = (double) table.facts().expectedRows();
        return rows > 0
                ? Optional.of(new Count(rows, rows * 2, Count.UNBOUNDED, Count.Evidence.FACTS))
                : Optional.empty();
    }

    private Count groups(Aggregate aggregate, Count input) {
        int sets = Math.max(1, aggregate.groupingSets().size());
        return estimator
                .keys(aggregate.input(), Output.values(aggregate.keys()))
                .map(keys -> Math.min(input.expected(), keys.distinct() + (keys.nullShare() > 0 ? 1 : 0)))
                .map(groups -> new Count(
                        groups * Math.min(2, sets),
                        Math.min(input.high(), groups * 2) * sets,
                        input.atMost() * sets,
                        input.evidence().weaker(Count.Evidence.SAMPLE)))
                .orElse(new Count(
                        input.expected() / 2, input.high() * sets, input.atMost() * sets, Count.Evidence.GUESS));
    }
}
