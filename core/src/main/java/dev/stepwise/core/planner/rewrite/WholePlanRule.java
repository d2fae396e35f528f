package dev.stepwise.core.planner.rewrite;

import dev.stepwise.core.plan.Label;
import dev.stepwise.core.plan.Step;
import java.util.List;

/** A rule that finds its steps anywhere in a plan. It is offered only the top, and again after each change, so its gain is measured against the whole plan. */
interface WholePlanRule extends Rule {
    @Override
    default boolean repeats() {
        return true;
    }

    @Override
    default List<Step> operands(Step top, RuleContext context) {
        return List.of();
    }

    @Override
    default boolean mayChange(Label top) {
        return true;
    }
}
