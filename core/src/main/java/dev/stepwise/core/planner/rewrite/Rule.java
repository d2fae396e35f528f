package dev.stepwise.core.planner.rewrite;

import dev.stepwise.core.plan.Label;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.planner.property.PlanProperties;
import java.util.List;
import java.util.stream.Stream;

/** One way to rewrite a step. Each must keep the step's rows whatever the estimates say. */
interface Rule {
    /**
     * Steps with the same rows and output slots as this one. The cheapest replaces it, if it is clearly cheaper.
     *
     * <p>Each that adds or changes a step must put its reason on one of its labels, with {@link Label#rewritten}. A step below this one may be taken apart only if its
     * label {@link Label#isOpen is open}, and copied only if {@link PlanProperties#mayReadTwice} says so.
     */
    Stream<Step> alternatives(Step step, RuleContext context);

    /** The share of the step's whole cost that an alternative must save. Estimates are rough, so a small gain is seldom worth a plan that the user did not write. */
    default double leastGain() {
        return 0.1;
    }

    /** Whether the first alternative is taken without comparing costs, since it is the same plan with less work. */
    default boolean alwaysPays() {
        return false;
    }

    /** Whether the rule is offered its own result again, since each alternative makes one of several independent changes. */
    default boolean repeats() {
        return false;
    }

    /** The steps below this one that the rule looks at on their own: all its inputs, unless it treats several steps as one. */
    default List<Step> operands(Step step, RuleContext context) {
        return step.inputs();
    }

    /** Whether the rule is offered a step of this label at all. */
    default boolean mayChange(Label label) {
        return label.isOpen();
    }
}
