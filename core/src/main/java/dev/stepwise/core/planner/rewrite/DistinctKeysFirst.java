package dev.stepwise.core.planner.rewrite;

import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Label;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Quantities;
import dev.stepwise.core.plan.Step;
import java.util.stream.Stream;

/** Reduces the right side of a semi or anti join to its distinct keys, whole numbers to bitmaps, so that it can be broadcast. */
final class DistinctKeysFirst implements Rule {
    @Override
    public Stream<Step> alternatives(Step step, Site site) {
        if (!(step instanceof Join join)
                || !Site.isOpen(join)
                || join.kind().outputsRight()
                || join.keyPairs().isEmpty()
                || !join.residual().isEmpty()
                || join.condition().canFail()
                || site.rows(join.right()) == 0
                || site.costs().broadcastSide(join, site.needed()).isPresent()) {
            return Stream.empty();
        }
        Label label = Site.noted(
                join.label(),
                "distinct keys first",
                "of the right side's " + Quantities.count(site.rows(join.right())) + " rows only the keys matter");
        return Stream.of(Project.keeping(
                label.helper(),
                Presence.filtered(join.kind(), join.keyPairs(), Join.Side.RIGHT, join.right(), join.left(), label),
                join.output()));
    }
}
