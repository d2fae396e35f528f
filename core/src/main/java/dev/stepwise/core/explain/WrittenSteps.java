package dev.stepwise.core.explain;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Label;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Slot;
import java.util.List;
import java.util.Set;

/** Tells the steps that still run as the user wrote them from those that the planner has made or moved. */
record WrittenSteps(List<Step> written, List<Step> planned) {
    boolean holds(Step step) {
        String name = step.label().name();
        // Tuning a step would also undo what a rule has put around it.
        return planned.stream()
                        .map(Step::label)
                        .noneMatch(label -> label.name().startsWith(name + " / ")
                                || (label.name().equals(name) && changesShape(label)))
                && written.stream()
                        .anyMatch(own -> own.label().name().equals(name)
                                && own.getClass() == step.getClass()
                                && sources(own).equals(sources(step)))
                && !isSetOperation(step);
    }

    private static boolean changesShape(Label label) {
        return label.rewrites().stream().anyMatch(rewrite -> !rewrite.startsWith("sum in integers"));
    }

    /** These are joins without a join's tuning methods. */
    private static boolean isSetOperation(Step step) {
        return step instanceof Join join
                && !join.kind().outputsRight()
                && !join.keyPairs().isEmpty()
                && join.keyPairs().stream().allMatch(Join.KeyPair::nullSafe);
    }

    /** For each input, the written scans below it, each by its first slot. A rule's copy of a scan has slots of its own. */
    private List<Set<Slot>> sources(Step step) {
        Set<Slot> own = firstSlots(written);
        return step.inputs().stream()
                .map(input -> Set.copyOf(Sets.intersection(firstSlots(Plans.steps(input)), own)))
                .toList();
    }

    private static Set<Slot> firstSlots(List<Step> steps) {
        return steps.stream()
                .filter(Scan.class::isInstance)
                .map(scan -> scan.output().get(0))
                .collect(toSet());
    }
}
