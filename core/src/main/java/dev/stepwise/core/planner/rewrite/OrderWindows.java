package dev.stepwise.core.planner.rewrite;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import dev.stepwise.core.decision.Rewrite;
import dev.stepwise.core.plan.Label;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.Windowing;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.planner.property.TopRanks;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Puts windows that stand on each other in the order that needs the fewest shuffles. Rows that are shuffled by one key also serve a window by more keys.
 *
 * <pre>{@code
 * Window by j            =>  Window by k
 *   Window by k                Window by j, k
 *     Window by j, k             Window by j
 * }</pre>
 */
final class OrderWindows implements Rule {
    @Override
    public Stream<Step> alternatives(Step top, RuleContext context) {
        List<Step> stack = stack(top);
        List<Step> written = Lists.reverse(stack).stream()
                .filter(Windowing.class::isInstance)
                .toList();
        if (written.size() < 2) {
            return Stream.empty();
        }
        List<Step> left = new ArrayList<>(Lists.reverse(stack));
        List<Step> order = new ArrayList<>();
        Step rows = stack.get(stack.size() - 1).inputs().get(0);
        Set<Expression> shuffledBy = Set.of();
        while (!left.isEmpty()) {
            Step next = next(left, rows, shuffledBy, order, context);
            left.remove(next);
            if (next instanceof Windowing window) {
                shuffledBy = serves(shuffledBy, window) ? shuffledBy : key(window);
                order.add(window);
                rows = window.with(window.label(), rows, window.calls());
            } else {
                rows = Project.adding(next.label(), rows, computed((Project) next));
            }
        }
        Label label = top.label()
                .part("in order")
                .rewritten(Rewrite.Kind.ORDER_WINDOWS, "windows that can share a shuffle run one after the other");
        return order.equals(written) ? Stream.empty() : Stream.of(Project.keeping(label, rows, top.output()));
    }

    /** Top first. A window without a key has a single task, which no other should share. */
    private static List<Step> stack(Step top) {
        return top instanceof Windowing
                ? WindowStacks.from(top).stream()
                        .takeWhile(step -> step.label().isOpen()
                                && !step.isCorrelated()
                                && step.subqueries().isEmpty()
                                && (step instanceof Windowing window
                                        ? !window.partition().isEmpty()
                                        : step.expressions().stream().allMatch(Expression::isMovable)))
                        .toList()
                : List.of();
    }

    private static Step next(
            List<Step> left, Step rows, Set<Expression> shuffledBy, List<Step> done, RuleContext context) {
        List<Step> ready = left.stream()
                .filter(step -> (step instanceof Project project
                                ? Output.values(computed(project))
                                : step.expressions())
                        .stream().allMatch(rows::provides))
                .toList();
        List<Windowing> windows = ready.stream()
                .filter(Windowing.class::isInstance)
                .map(Windowing.class::cast)
                .toList();
        Windowing last = done.isEmpty() ? null : (Windowing) done.get(done.size() - 1);
        return Stream.of(
                        ready.stream().filter(Project.class::isInstance),
                        windows.stream()
                                .filter(window -> last != null
                                        && window.partition().equals(last.partition())
                                        && window.order().equals(last.order())),
                        windows.stream()
                                .filter(window -> serves(shuffledBy, window) && spreads(shuffledBy, rows, context)),
                        windows.stream()
                                .filter(window -> spreads(key(window), rows, context))
                                .min(Comparator.comparingInt(
                                        window -> key(window).size()))
                                .stream(),
                        windows.stream())
                .<Step>flatMap(steps -> steps)
                .findFirst()
                .orElseThrow();
    }

    private static List<Output> computed(Project project) {
        return project.columns().stream().filter(column -> !column.isPassedOn()).toList();
    }

    private static Set<Expression> key(Windowing window) {
        return ImmutableSet.copyOf(window.partition());
    }

    private static boolean serves(Set<Expression> shuffledBy, Windowing window) {
        return !shuffledBy.isEmpty() && key(window).containsAll(shuffledBy);
    }

    /** A window by more keys is better off with a shuffle of its own where one value holds up the other cores. */
    private static boolean spreads(Set<Expression> key, Step rows, RuleContext context) {
        return context.estimator()
                .keys(rows, List.copyOf(key))
                .filter(keys -> keys.largestShare(true) * context.cores() > 2)
                .isEmpty();
    }

    /** Spark cuts a window short only directly below the filter of its rank, so that window stays on top. */
    @Override
    public List<Step> operands(Step step, RuleContext context) {
        List<Step> stack = stack(step);
        return stack.isEmpty()
                ? TopRanks.cutShortBy(step).map(Step::inputs).orElse(step.inputs())
                : stack.get(stack.size() - 1).inputs();
    }

    @Override
    public double leastGain() {
        return 0.03;
    }
}
