package dev.stepwise.core.planner.rewrite;

import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.Windowing;
import java.util.List;
import java.util.stream.Stream;

/** The windows of one select stand on each other, with only projections between them. All have the same rows. */
final class WindowStacks {
    private WindowStacks() {}

    /** The step and the windows and projections directly below it, top first. */
    static List<Step> from(Step top) {
        return Stream.iterate(
                        top,
                        step -> step instanceof Windowing || step instanceof Project,
                        step -> step.inputs().get(0))
                .toList();
    }

    /** The window's input without the windows below it that it does not read, for totals that are computed apart. */
    static Step source(Windowing window) {
        List<Step> below = from(window.input());
        for (int i = below.size() - 1; i >= 0; i--) {
            if (below.get(i) instanceof Windowing lower
                    && window.expressions().stream().allMatch(lower.input()::provides)) {
                return lower.input();
            }
        }
        return window.input();
    }
}
