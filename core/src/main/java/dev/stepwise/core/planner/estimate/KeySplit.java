package dev.stepwise.core.planner.estimate;

import dev.stepwise.core.decision.Evidence;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.stats.KeyStats;
import dev.stepwise.core.stats.Selectivity;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A condition that keeps the rows of some hot keys, or all the others. */
record KeySplit(Operator.AmongKeys among, List<Expression> key, boolean negated) {

    static Optional<KeySplit> of(Expression condition) {
        Expression test = condition.is(Scalar.NOT) ? condition.argument(0) : condition;
        return test instanceof Expression.Apply apply && apply.operator() instanceof Operator.AmongKeys among
                ? Optional.of(new KeySplit(among, test.arguments(), condition.is(Scalar.NOT)))
                : Optional.empty();
    }

    static Optional<KeySplit> in(Expression condition) {
        return Expressions.conjuncts(condition).stream()
                .flatMap(part -> of(part).stream())
                .findFirst();
    }

    Selectivity selectivity(Optional<KeyStats> keys) {
        return keys.map(this::keptShare)
                .map(share -> new Selectivity(share, Math.min(1, share * 2), Evidence.SAMPLE))
                .orElse(Selectivity.guessed(negated ? 1 : 0.001));
    }

    KeyStats kept(KeyStats keys) {
        double share = Math.max(1e-12, keptShare(keys));
        Map<Long, Double> frequent = new HashMap<>();
        if (negated) {
            keys.frequent().forEach((hash, of) -> frequent.put(hash, Math.min(1, of / share)));
            frequent.keySet().removeAll(among.hashes());
        } else {
            among.hashes().forEach(hash -> frequent.put(hash, shareOf(hash, keys) / share));
        }
        double distinct = negated
                ? keys.distinct() - among.hashes().size()
                : among.hashes().size();
        return new KeyStats(
                distinct,
                negated ? keys.domain() : distinct,
                among.nulls() == negated ? 0 : Math.min(1, keys.nullShare() / share),
                frequent);
    }

    private double keptShare(KeyStats keys) {
        double share = Math.min(
                1,
                among.hashes().stream().mapToDouble(hash -> shareOf(hash, keys)).sum()
                        + (among.nulls() ? keys.nullShare() : 0));
        return negated ? 1 - share : share;
    }

    /** A key that is not frequent here has an average share of the rest. */
    private static double shareOf(long hash, KeyStats keys) {
        double rest = Math.max(1e-9, keys.rareShare());
        return keys.frequent().getOrDefault(hash, rest / keys.distinct());
    }
}
