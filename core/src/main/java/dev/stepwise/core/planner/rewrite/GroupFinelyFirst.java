package dev.stepwise.core.planner.rewrite;

import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.Rewrite;
import dev.stepwise.core.plan.Step;
import java.util.stream.Stream;

/** A rollup or a cube copies each row once for each of its sets. Grouped by all the keys first, there are fewer rows to copy. */
final class GroupFinelyFirst implements Rule {
    @Override
    public Stream<Step> alternatives(Step step, RuleContext context) {
        return step instanceof Aggregate aggregate && aggregate.groupingSets().size() > 1
                ? new SplitAggregate(aggregate, aggregate.inputs(), context)
                        .rewritten(Rewrite.Kind.GROUP_FINELY_FIRST, target -> "finest groups").stream()
                : Stream.empty();
    }
}
