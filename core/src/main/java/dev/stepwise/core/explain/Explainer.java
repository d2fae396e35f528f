package dev.stepwise.core.explain;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Label;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Setting;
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
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Puts a planned query into words. */
public final class Explainer {
    private Explainer() {}

    /** {@code planner} says what the planner went by. */
    public static Explanation tuned(Step written, Planner.Planned planned, Author planner, List<String> notes) {
        Sizes sizes = planned.sizes();
        List<Step> shown = visible(planned.plan());
        Map<Step, Step> firstCopies = firstCopies(planned.plan());
        WrittenSteps own = new WrittenSteps(Plans.steps(written), Plans.steps(planned.plan()));
        synchronized (sizes.estimator()) {
            return new Explanation(
                    shown.stream()
                            .map(step -> {
                                Label label = step.label();
                                Decision decision = planned.decisions().of(step).orElse(Decision.NONE);
                                Author author = !label.tuning()
                                                .only(setting -> setting != Setting.REWRITES)
                                                .isEmpty()
                                        ? Author.USER
                                        : decision.settings().isEmpty()
                                                        && label.rewrites().isEmpty()
                                                ? Author.SPARK
                                                : planner;
                                return new ExplainedStep(
                                        label.name(),
                                        label.site(),
                                        inputs(step, shown, firstCopies),
                                        sizes.of(step),
                                        keys(step, sizes.estimator()),
                                        label.rewrites(),
                                        decision.settings(),
                                        decision.reasons(),
                                        author,
                                        own.holds(step));
                            })
                            .toList(),
                    notes);
        }
    }

    public static Explanation untuned(Step plan, String why) {
        List<Step> shown = visible(plan);
        return new Explanation(
                shown.stream()
                        .map(step -> new ExplainedStep(
                                step.label().name(),
                                step.label().site(),
                                inputs(step, shown, new IdentityHashMap<>()),
                                Optional.empty(),
                                Map.of(),
                                List.of(),
                                Settings.NONE,
                                List.of(),
                                Author.SPARK,
                                true))
                        .toList(),
                List.of(why));
    }

    /** The steps of an explanation, in its order. What is computed once is shown once. */
    public static List<Step> visible(Step plan) {
        Map<Step, Step> repeated = firstCopies(plan);
        return Plans.steps(plan).stream()
                .filter(step -> !repeated.containsKey(step)
                        && (!step.label().hidden() || !step.label().rewrites().isEmpty()))
                .toList();
    }

    /** By identity, each step that repeats one which is computed once, with the first copy of it. */
    public static Map<Step, Step> firstCopies(Step plan) {
        Map<Object, List<Step>> computed = new HashMap<>();
        IdentityHashMap<Step, Step> firsts = new IdentityHashMap<>();
        for (Step step : Plans.steps(plan)) {
            if (step instanceof Shared shared) {
                List<Step> copy = Plans.steps(shared.input());
                List<Step> first = computed.putIfAbsent(shared.identity(), copy);
                for (int i = 0; first != null && i < copy.size(); i++) {
                    Step original = first.get(copy.size() == first.size() ? i : first.size() - 1);
                    firsts.putIfAbsent(copy.get(i), firsts.getOrDefault(original, original));
                }
            }
        }
        return Collections.unmodifiableMap(firsts);
    }

    @SuppressWarnings("ReferenceEquality")
    private static List<Integer> inputs(Step step, List<Step> shown, Map<Step, Step> firstCopies) {
        return Plans.concat(step.inputs(), step.subqueries()).stream()
                .map(input -> firstCopies.getOrDefault(input, input))
                .flatMap(input -> {
                    int position = Iterables.indexOf(shown, other -> other == input);
                    return position < 0 ? inputs(input, shown, firstCopies).stream() : Stream.of(position);
                })
                .toList();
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
