package dev.stepwise.core.planner.estimate;

import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Join.Side;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Shared;
import dev.stepwise.core.plan.Sieve;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.Union;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.stats.Count;
import dev.stepwise.core.stats.KeyStats;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** How a key's spread carries from the sources through each kind of step. */
record KeyEstimates(Estimator estimator) {
    /** The share assumed for the hottest value of a column that is declared skewed. */
    private static final double DECLARED_SKEW = 0.3;

    private static final double NEARLY_UNIQUE = 0.8;

    Optional<KeyStats> of(Step step, List<Expression> key) {
        if (!step.output().containsAll(Expressions.slots(key))) {
            return Optional.empty();
        }
        Optional<Origin> scan = Origin.ofFilteredScan(step, key);
        if (scan.isPresent()) {
            return estimator
                    .source(scan.get().scan())
                    .keys(key, scan.get().filters())
                    .or(() -> declared(step, scan.get()));
        }
        if (step instanceof Join join) {
            return ofJoin(join, key);
        }
        if (step instanceof Sieve sieve) {
            return estimator.keys(sieve.exact(), key);
        }
        if (step instanceof Shared shared) {
            return estimator.keys(shared.input(), key);
        }
        if (step instanceof Union union) {
            return ofInput(union, union.left(), key)
                    .flatMap(a -> ofInput(union, union.right(), key)
                            .map(b -> merged(a, rows(union.left()), b, rows(union.right()))));
        }
        Step input = step.inputs().get(0);
        Optional<KeySplit> split = step instanceof Filter filter
                ? KeySplit.in(filter.condition()).filter(s -> s.key().equals(key))
                : Optional.empty();
        if (split.isPresent()) {
            return estimator.keys(input, key).map(split.get()::kept);
        }
        if (step instanceof Project project) {
            return estimator.keys(input, substituted(key, Output.definitions(project.columns())));
        }
        if (step instanceof Aggregate aggregate) {
            boolean whole =
                    !aggregate.keys().isEmpty() && key.containsAll(Expressions.refs(Output.slots(aggregate.keys())));
            return estimator
                    .keys(
                            input,
                            whole
                                    ? Output.values(aggregate.keys())
                                    : substituted(key, Output.definitions(aggregate.keys())))
                    .map(keys -> KeyStats.even(Math.min(keys.distinct(), rows(step)), keys.domain()));
        }
        return carried(input, step, key);
    }

    private Optional<KeyStats> carried(Step input, Step step, List<Expression> key) {
        return estimator.keys(input, key).map(keys -> keys.resized(rows(input), rows(step)));
    }

    private Optional<KeyStats> declared(Step step, Origin origin) {
        boolean skewed = Expressions.slots(origin.expressions()).stream()
                .allMatch(slot -> origin.scan().table().facts().skewedColumns().contains(slot.name()));
        return estimator
                .rows(step)
                .filter(rows -> skewed)
                .map(rows -> new KeyStats(rows.expected() / 10, 0, 0, Map.of(0L, DECLARED_SKEW)));
    }

    private Optional<KeyStats> ofJoin(Join join, List<Expression> key) {
        for (Side side : Side.values()) {
            Optional<List<Expression>> restated = restated(join, side, key);
            if (restated.isPresent()) {
                return ofOneSide(join, side, restated.get());
            }
        }
        Set<Slot> left = Set.copyOf(join.left().output());
        Map<Boolean, List<Expression>> parts = Expressions.slots(key).stream()
                .collect(Collectors.partitioningBy(left::contains, Collectors.mapping(Slot::ref, Collectors.toList())));
        return carried(join.left(), join, parts.getOrDefault(true, List.of()))
                .flatMap(a -> carried(join.right(), join, parts.getOrDefault(false, List.of()))
                        .map(b -> KeyStats.even(
                                Math.min(rows(join), a.distinct() * b.distinct()), a.domain() * b.domain())));
    }

    /** The key in terms of one side, where the other side's part of it follows from the join key. */
    private Optional<List<Expression>> restated(Join join, Side side, List<Expression> key) {
        Set<Slot> own = Set.copyOf(join.input(side).output());
        List<Expression> mine =
                key.stream().filter(part -> own.containsAll(part.slots())).toList();
        if (mine.size() == key.size()) {
            return Optional.of(key);
        }
        boolean hasJoinKey = !join.keyPairs().isEmpty()
                && join.keyPairs().stream().allMatch(pair -> key.contains(pair.left()) || key.contains(pair.right()));
        Step other = join.input(side.other());
        boolean determined = !mine.isEmpty()
                && hasJoinKey
                && estimator
                        .keys(other, join.keys(side.other()))
                        .filter(keys -> keys.distinct() >= NEARLY_UNIQUE * rows(other))
                        .isPresent();
        return determined ? Optional.of(Plans.concat(join.keys(side), mine)) : Optional.empty();
    }

    private Optional<KeyStats> ofOneSide(Join join, Side side, List<Expression> key) {
        Step input = join.input(side);
        JoinEstimates estimates = new JoinEstimates(estimator, join);
        boolean preserved = join.kind() == Join.Kind.FULL || (join.kind() == Join.Kind.LEFT && side == Side.LEFT);
        double surviving = preserved
                ? 1
                : join.kind() == Join.Kind.ANTI
                        ? rows(join) / Math.max(1, rows(input))
                        : estimates.matchedShare(side).orElse(1.0);
        if (join.keyPairs().isEmpty() || !Set.copyOf(key).equals(Set.copyOf(join.keys(side)))) {
            return estimator
                    .keys(input, key)
                    .map(keys -> keys.resized(rows(input), Math.min(rows(join), rows(input) * surviving)));
        }
        // On the join key itself whole keys survive or go, and a key that is frequent on either side is so afterwards.
        return estimator.keys(input, key).map(keys -> {
            Map<Long, Double> frequent = new HashMap<>(keys.frequent());
            if (join.kind().outputsRight()) {
                estimates
                        .keys(side.other())
                        .ifPresent(other ->
                                other.frequent().forEach((hash, share) -> frequent.merge(hash, share, Math::max)));
                estimates
                        .pairsOfFrequentKeys()
                        .forEach((hash, pairs) -> frequent.put(hash, Math.min(1, pairs / Math.max(1, rows(join)))));
            }
            double distinct = Math.min(
                    rows(join), keys.distinct() * surviving / Math.max(1e-9, preserved ? 1 : 1 - keys.nullShare()));
            // A semi join that a rule added anticipates the join above, whose selectivity must not count twice.
            boolean anticipates =
                    join.kind() == Join.Kind.SEMI && !join.label().rewrites().isEmpty();
            return new KeyStats(
                    distinct, anticipates ? distinct : keys.domain(), preserved ? keys.nullShare() : 0, frequent);
        });
    }

    private Optional<KeyStats> ofInput(Union union, Step input, List<Expression> key) {
        return estimator.keys(input, substituted(key, union.definitionsIn(input)));
    }

    private static KeyStats merged(KeyStats a, double aRows, KeyStats b, double bRows) {
        double weight = aRows / Math.max(1, aRows + bRows);
        Map<Long, Double> frequent = new HashMap<>();
        a.frequent().forEach((hash, share) -> frequent.merge(hash, share * weight, Double::sum));
        b.frequent().forEach((hash, share) -> frequent.merge(hash, share * (1 - weight), Double::sum));
        double domain = Math.max(a.domain(), b.domain());
        return new KeyStats(
                Math.min(domain, a.distinct() + b.distinct()),
                domain,
                a.nullShare() * weight + b.nullShare() * (1 - weight),
                frequent);
    }

    private double rows(Step step) {
        return estimator.rows(step).map(Count::expected).orElse(1e15);
    }

    private static List<Expression> substituted(List<Expression> key, Map<Slot, Expression> definitions) {
        return key.stream().map(part -> part.substitute(definitions)).toList();
    }
}
