package dev.stepwise.core.planner.rewrite;

import com.google.common.collect.Sets;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Join.Side;
import dev.stepwise.core.plan.Label;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Quantities;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.planner.estimate.JoinEstimates;
import dev.stepwise.core.planner.estimate.Needs;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A key with many rows on both sides puts out their product from one task, though its input is too small for AQE to
 * notice. One side's rows of that key are dealt out to several tasks, each of which gets a copy of the other side's.
 *
 * <p>It stays one join: a union with a plain join of the other keys would copy every output row, which costs more.
 */
final class SpreadExplodingKeys implements Rule {
    private static final int WAYS_PER_CORE = 8;
    private static final int MOST_WAYS = 1024;

    @Override
    public Stream<Step> alternatives(Step step, Site site) {
        if (!(step instanceof Join join)
                || !Site.isOpen(join)
                || (join.kind() != Join.Kind.INNER && join.kind() != Join.Kind.LEFT)
                || site.costs().broadcastSide(join, site.needed()).isPresent()
                || !site.canHash(Plans.concat(join.keys(Side.LEFT), join.keys(Side.RIGHT)), join)) {
            return Stream.empty();
        }
        Map<Long, Double> pairs = new JoinEstimates(site.estimator(), join).pairsOfFrequentKeys();
        pairs.values().removeIf(rows -> rows < site.rows(join) / site.cores() / WAYS_PER_CORE);
        double exploding =
                pairs.values().stream().mapToDouble(Double::doubleValue).sum();
        Label label = Site.noted(
                join.label(),
                "spread exploding keys",
                pairs.size() + " key(s) put out " + Quantities.count(exploding) + " of the join's "
                        + Quantities.count(site.rows(join)) + " rows");
        // Copies of a row that may go unmatched would each come out, so such a side is never the copied one.
        return Stream.of(Side.values())
                .filter(dealt -> !pairs.isEmpty() && !join.keepsUnmatched(dealt.other()))
                .map(dealt -> {
                    Step input = join.input(dealt);
                    Set<Slot> used = Sets.difference(
                            Needs.ofInput(join, input, site.needed()), Expressions.slots(join.keys(dealt)));
                    List<Slot> content = (used.isEmpty() ? input.output() : used)
                            .stream().filter(slot -> !slot.type().isNested()).toList();
                    Join.Spread spread = new Join.Spread(
                            dealt,
                            Set.copyOf(pairs.keySet()),
                            Math.min(MOST_WAYS, WAYS_PER_CORE * site.cores()),
                            Plans.concat(content, List.copyOf(Expressions.slots(join.keys(dealt)))));
                    return new Join(
                            label, join.kind(), join.left(), join.right(), join.condition(), Optional.of(spread));
                });
    }
}
