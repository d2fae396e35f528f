package dev.stepwise.core.planner.rewrite;

import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Join.Side;
import dev.stepwise.core.plan.Label;
import dev.stepwise.core.plan.Quantities;
import dev.stepwise.core.plan.Step;
import java.util.List;
import java.util.stream.Stream;

/** Broadcasts the small side of an outer join even where that side is kept whole, so that no skew of the other matters. */
final class BroadcastOuterSide implements Rule {

    @Override
    public Stream<Step> alternatives(Step step, Site site) {
        if (!(step instanceof Join join)
                || !Site.isOpen(join)
                || join.keyPairs().isEmpty()
                || join.condition().canFail()
                || site.costs().broadcastSide(join, site.needed()).isPresent()) {
            return Stream.empty();
        }
        return Stream.of(Side.values())
                .filter(large -> join.keepsUnmatched(large.other())
                        && OneSidedJoin.isPossible(join, large)
                        && site.isRepeatable(join))
                .flatMap(large -> {
                    Step few = join.input(large.other());
                    Label label = Site.noted(
                            join.label(),
                            "broadcast the outer side",
                            "the " + large.other() + " side has only " + Quantities.count(site.rows(few))
                                    + " rows; its unmatched ones are found apart");
                    List<Step> branches = OneSidedJoin.branches(join, large, join.input(large), few, label);
                    return site
                            .costs()
                            .broadcastSide((Join) branches.get(0), site.needed())
                            .map(side -> Branches.union(label.helper(), join.output(), branches))
                            .stream();
                });
    }
}
