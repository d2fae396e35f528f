package dev.stepwise.core.planner.rewrite;

import com.google.common.collect.Maps;
import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Label;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.Windowing;
import dev.stepwise.core.planner.property.Demands;
import dev.stepwise.core.planner.property.RequiredColumns;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Computes once what a query holds several times. Spark does so only until it prunes or filters the copies differently. */
final class ShareRepeatedSteps implements Rule {
    @Override
    public Stream<Step> alternatives(Step plan, RuleContext context) {
        Shapes shapes = new Shapes();
        Map<Integer, List<Step>> alike = new LinkedHashMap<>();
        for (Step step : Plans.ownSteps(plan)) {
            if ((step instanceof Aggregate
                            || step instanceof Join
                            || step instanceof Filter
                            || step instanceof Windowing)
                    && step.label().isOpen()
                    && context.properties().mayReadTwice(step)
                    && !step.isCorrelated()) {
                alike.computeIfAbsent(shapes.of(step), shape -> new ArrayList<>())
                        .add(step);
            }
        }
        alike.values().removeIf(copies -> copies.size() < 2 || !context.readsMany(copies.get(0)));
        if (alike.isEmpty()) {
            return Stream.empty();
        }
        RequiredColumns required = RequiredColumns.of(plan, context.needed());
        Demands demands = context.properties().demands(plan);
        return alike.values().stream()
                .flatMap(copies -> new RepeatedStep(copies, required, demands, context.properties())
                                .shared(context)
                                .map(sharing -> Sharing.replaced(plan, Maps.toMap(copies, sharing::readerFor)))
                                .stream());
    }

    /** It looks at the whole plan at once. */
    @Override
    public List<Step> operands(Step step, RuleContext context) {
        return List.of();
    }

    @Override
    public boolean mayChange(Label top) {
        return true;
    }
}
