package dev.stepwise.core.planner.estimate;

import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Join.Side;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.stats.Count;
import dev.stepwise.core.stats.KeyStats;
import dev.stepwise.core.stats.Selectivity;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The output of a join. Keys that are frequent on both sides are counted one by one, the rest as evenly spread. */
public record JoinEstimates(Estimator estimator, Join join) {
    /** How far off a join's estimate plausibly is, beyond the error of its inputs. */
    private static final double ERROR = 1.5;

    Optional<Count> rows() {
        Optional<Count> left = estimator.rows(join.left());
        Optional<Count> right = estimator.rows(join.right());
        if (!join.kind().outputsRight()) {
            return left.map(rows -> rows.filtered(kept()));
        }
        return left.flatMap(l -> right.map(r -> {
            Optional<Double> paired = pairs(l.expected(), r.expected());
            double matched = paired.orElse(Math.max(l.expected(), r.expected()))
                    * residual().expected();
            double expected = join.kind() == Join.Kind.INNER
                    ? matched
                    : matched
                            + l.expected() * (1 - matchedShare(Side.LEFT).orElse(1.0))
                            + (join.kind() == Join.Kind.FULL
                                    ? r.expected()
                                            * (1 - matchedShare(Side.RIGHT).orElse(1.0))
                                    : 0);
            double error = ERROR
                    * l.high()
                    / Math.max(1, l.expected())
                    * r.high()
                    / Math.max(1, r.expected())
                    * residual().high()
                    / Math.max(1e-9, residual().expected());
            Count.Evidence evidence = l.evidence()
                    .weaker(r.evidence())
                    .weaker(paired.isPresent() ? Count.Evidence.SAMPLE : Count.Evidence.GUESS)
                    .weaker(residual().evidence());
            return new Count(
                    join.kind() == Join.Kind.INNER ? expected : Math.max(expected, l.expected()),
                    expected * error,
                    (l.atMost() + 1) * (r.atMost() + 1),
                    evidence);
        }));
    }

    private Selectivity residual() {
        Step pairs = new Join(join.label(), Join.Kind.INNER, join.left(), join.right(), Expressions.TRUE);
        return join.residual().stream()
                .map(new Selectivities(estimator, pairs)::of)
                .reduce(Selectivity.ALL, Selectivity::and);
    }

    private Selectivity kept() {
        return matchedShare(Side.LEFT)
                .map(share -> share * residual().expected())
                .map(share -> join.kind() == Join.Kind.SEMI
                        ? new Selectivity(share, Math.min(1, share * 2), Count.Evidence.SAMPLE)
                        : new Selectivity(Math.max(0.05, 1 - share), 1, Count.Evidence.SAMPLE))
                .orElse(Selectivity.guessed(0.5));
    }

    public Optional<KeyStats> keys(Side side) {
        return estimator.keys(join.input(side), join.keys(side));
    }

    /** The share of one side's rows whose key occurs on the other side. */
    public Optional<Double> matchedShare(Side side) {
        return keys(side)
                .flatMap(own -> keys(side.other())
                        .map(other ->
                                (1 - own.nullShare()) * Math.min(1, other.distinct() / commonDomain(own, other))));
    }

    /** The rows that each key which is frequent on both sides puts out, by hash. */
    public Map<Long, Double> pairsOfFrequentKeys() {
        Map<Long, Double> pairs = new HashMap<>();
        double product = join.inputs().stream()
                .mapToDouble(input -> estimator.rows(input).map(Count::expected).orElse(0.0))
                .reduce(1, (a, b) -> a * b);
        keys(Side.LEFT)
                .ifPresent(left -> keys(Side.RIGHT)
                        .ifPresent(right -> left.frequent().forEach((hash, share) -> {
                            if (KeyStats.isKnown(hash) && right.frequent().containsKey(hash)) {
                                pairs.put(hash, share * right.frequent().get(hash) * product);
                            }
                        })));
        return pairs;
    }

    private Optional<Double> pairs(double leftRows, double rightRows) {
        Map<Long, Double> frequent = pairsOfFrequentKeys();
        return keys(Side.LEFT)
                .flatMap(left -> keys(Side.RIGHT)
                        .map(right -> frequent.values().stream()
                                        .mapToDouble(Double::doubleValue)
                                        .sum()
                                + leftRows
                                        * rest(left, frequent.keySet())
                                        * rightRows
                                        * rest(right, frequent.keySet())
                                        / Math.max(1, commonDomain(left, right) - frequent.size())));
    }

    /** The values from which both sides' keys are taken to be drawn. */
    private static double commonDomain(KeyStats a, KeyStats b) {
        return Math.max(Math.min(a.domain(), b.domain()), Math.max(a.distinct(), b.distinct()));
    }

    private static double rest(KeyStats keys, Set<Long> counted) {
        return Math.max(0, 1 - keys.nullShare() - keys.shareOf(counted));
    }
}
