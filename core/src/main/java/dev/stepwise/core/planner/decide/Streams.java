package dev.stepwise.core.planner.decide;

import dev.stepwise.core.plan.BloomSemiJoin;
import dev.stepwise.core.plan.Boundary;
import dev.stepwise.core.plan.Explode;
import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Reuse;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.Union;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Which steps run in one stage. */
final class Streams {
    private Streams() {}

    /** The inputs whose rows pass through the step within their own tasks. {@code broadcast} gives the side that a join broadcasts, if any. */
    static List<Step> through(Step step, Function<Join, Optional<Join.Side>> broadcast) {
        if (step instanceof Join join) {
            return broadcast.apply(join).map(side -> join.input(side.other())).stream()
                    .toList();
        }
        if (step instanceof Reuse reuse) {
            return reuse.isMaterialized() ? List.of() : reuse.children();
        }
        if (step instanceof Union) {
            return step.inputs();
        }
        boolean narrow = step instanceof Project
                || step instanceof Filter
                || step instanceof Explode
                || step instanceof BloomSemiJoin
                || (step instanceof Boundary boundary
                        && (boundary.flow() == Boundary.Flow.GENERATES || boundary.flow() == Boundary.Flow.OBSERVES));
        return narrow ? step.inputs().subList(0, 1) : List.of();
    }
}
