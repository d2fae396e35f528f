package dev.stepwise.core.history;

import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.BloomSemiJoin;
import dev.stepwise.core.plan.Boundary;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Limit;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.Transform;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.run.Execution;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The rows of the joins and aggregates that hold no literal, for every query over the same tables. Such a step puts out the same rows
 * whichever query it is part of. They are stored as one more entry, with a fingerprint of the tables in place of a query's.
 */
final class CommonSteps {
    private final Fingerprints fingerprints;
    private final HistoryStore store;
    private final String name;
    private final Map<String, Double> volumes;
    private final Optional<HistoryEntry> known;

    /** {@code volumes} has the rows that are read of each table, and {@code isCurrent} compares an entry's with those. */
    CommonSteps(
            Fingerprints fingerprints,
            HistoryStore store,
            Map<String, Double> volumes,
            Predicate<HistoryEntry> isCurrent) {
        this.fingerprints = fingerprints;
        this.store = store;
        this.name = Fingerprints.ofTables(volumes.keySet());
        this.volumes = volumes;
        this.known = store.read(name).filter(isCurrent);
    }

    /** Only a common step can have the fingerprint of one. */
    Optional<Double> rows(Step step) {
        return known.map(entry -> entry.rows().get(fingerprints.of(step)));
    }

    void learn(List<Step> counted, Execution run) {
        Map<String, Double> before = known.map(HistoryEntry::rows).orElse(Map.of());
        Map<String, Double> rows = new HashMap<>(before);
        for (Step step : counted) {
            if ((step instanceof Join || step instanceof Aggregate)
                    && Plans.steps(step).stream().allMatch(CommonSteps::isCommon)) {
                run.of(step).rows().ifPresent(count -> rows.put(fingerprints.of(step), (double) count));
            }
        }
        if (!rows.equals(before)) {
            store.write(
                    name,
                    new HistoryEntry(
                            true,
                            known.map(HistoryEntry::volumes).orElse(volumes),
                            rows,
                            Map.of(),
                            Map.of(),
                            Map.of(),
                            Set.of()));
        }
    }

    /** Whether the step's fingerprint says all that it does. */
    private static boolean isCommon(Step step) {
        return !(step instanceof Limit
                        || step instanceof Boundary
                        || step instanceof Transform
                        || step instanceof BloomSemiJoin)
                && step.expressions().stream()
                        .flatMap(Expression::nodes)
                        .allMatch(node -> node instanceof Expression.Ref
                                || (node instanceof Expression.Apply call
                                        && call.operator() instanceof Operator.BuiltIn
                                        && !call.is(Operator.AmongKeys.class)));
    }
}
