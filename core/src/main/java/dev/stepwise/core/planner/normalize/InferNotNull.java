package dev.stepwise.core.planner.normalize;

import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.planner.property.Exposure;
import dev.stepwise.core.planner.property.PlanProperties;
import java.util.List;
import java.util.Set;

/**
 * Spark drops the null keys of a join early, which may spare an expression that can fail. Written out as a filter, that still happens
 * wherever a rule copies the expression.
 */
public final class InferNotNull {
    private InferNotNull() {}

    public static Step apply(Step plan, PlanProperties properties) {
        Step guarded = Plans.bottomUp(plan, step -> step instanceof Join join ? guarded(join, properties) : step);
        return guarded.equals(plan) ? plan : Plans.mapParts(guarded, PushFilters::apply);
    }

    private static Step guarded(Join join, PlanProperties properties) {
        return join.mapInputs(input -> {
            Join.Side side = input.equals(join.left()) ? Join.Side.LEFT : Join.Side.RIGHT;
            Exposure exposure = properties.exposure(input);
            // A range join has its input copied even where it is restricted.
            Set<Slot> guardable =
                    properties.filtersAreSettled() || !join.residual().isEmpty()
                            ? exposure.guardable()
                            : exposure.guardableUnhindered();
            List<Expression> tests = join.keyPairs().stream()
                    .filter(pair -> !pair.nullSafe() && !join.keepsUnmatched(side))
                    .flatMap(pair -> Expressions.nullWith(pair.of(side)).stream())
                    .filter(guardable::contains)
                    .distinct()
                    .map(slot -> slot.ref().isNotNull())
                    .toList();
            return Filter.of(join.label().helper(), input, tests);
        });
    }
}
