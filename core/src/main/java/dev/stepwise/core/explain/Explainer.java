package dev.stepwise.core.explain;

import static java.util.stream.Collectors.joining;

import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Settings;
import dev.stepwise.core.plan.Shared;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.Windowing;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.planner.Planner;
import dev.stepwise.core.planner.decide.Decision;
import dev.stepwise.core.planner.decide.Sizes;
import dev.stepwise.core.planner.estimate.Estimator;
import dev.stepwise.core.stats.KeyStats;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Puts a planned query into words. */
public final class Explainer {
    private Explainer() {}

    public static Explanation tuned(Planner.Planned planned, List<String> notes) {
        Sizes sizes = planned.sizes();
        synchronized (sizes.estimator()) {
            return new Explanation(
                    visible(planned.plan())
                            .map(step -> {
                                Decision decision = planned.decisions().of(step).orElse(Decision.NONE);
                                return new ExplainedStep(
                                        step.label().name(),
                                        step.label().site(),
                                        sizes.of(step),
                                        keys(step, sizes.estimator()),
                                        step.label().rewrites(),
                                        decision.settings(),
                                        decision.reasons());
                            })
                            .toList(),
                    notes);
        }
    }

    public static Explanation untuned(Step plan, String why) {
        return new Explanation(
                visible(plan)
                        .map(step -> new ExplainedStep(
                                step.label().name(),
                                step.label().site(),
                                Optional.empty(),
                                Map.of(),
                                List.of(),
                                Settings.NONE,
                                List.of()))
                        .toList(),
                List.of(why));
    }

    private static Stream<Step> visible(Step plan) {
        // What is computed once is shown once.
        Set<Object> computed = new HashSet<>();
        Set<Step> repeated = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Step step : Plans.steps(plan)) {
            if (step instanceof Shared shared && !computed.add(shared.identity())) {
                repeated.addAll(Plans.steps(shared.input()));
            }
        }
        return Plans.steps(plan).stream()
                .filter(step -> !repeated.contains(step)
                        && (!step.label().hidden() || !step.label().rewrites().isEmpty()));
    }

    private static Map<String, KeyStats> keys(Step step, Estimator estimator) {
        Map<String, KeyStats> keys = new LinkedHashMap<>();
        for (int i = 0; i < step.inputs().size(); i++) {
            Join.Side side = i == 0 ? Join.Side.LEFT : Join.Side.RIGHT;
            List<Expression> key = step instanceof Join join
                    ? join.keys(side)
                    : step instanceof Aggregate aggregate
                            ? Output.values(aggregate.keys())
                            : step instanceof Windowing window ? window.partition() : List.of();
            String name = (step instanceof Join ? side + " " : "")
                    + Expressions.slots(key).stream().map(Slot::name).collect(joining(", "));
            if (!key.isEmpty()) {
                estimator.keys(step.inputs().get(i), key).ifPresent(stats -> keys.put(name, stats));
            }
        }
        return Collections.unmodifiableMap(keys);
    }
}
