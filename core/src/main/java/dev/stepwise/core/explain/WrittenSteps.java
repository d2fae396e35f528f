package dev.stepwise.core.explain;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Multimap;
import com.google.common.collect.Multimaps;
import dev.stepwise.core.decision.Rewrite;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.StepId;
import dev.stepwise.core.plan.StepProperty;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Tells the steps that still run as the user wrote them from those that the planner has made or moved. */
final class WrittenSteps {
    private final Multimap<StepId, Step> written;
    private final Set<StepId> rewritten = new HashSet<>();
    private final StepProperty<Set<StepId>> scans = new StepProperty<>(this::scansBelow);

    WrittenSteps(Step query, Step planned) {
        this.written = Multimaps.index(Plans.steps(query), step -> step.label().id());
        for (Step step : Plans.steps(planned)) {
            // Tuning a step would also undo what a rule has put around it.
            rewritten.addAll(step.label().id().wholes());
            // Only this rewrite still applies to a step that is tuned.
            if (step.label().rewrites().stream().anyMatch(rewrite -> rewrite.kind() != Rewrite.Kind.SUM_IN_INTEGERS)) {
                rewritten.add(step.label().id());
            }
        }
    }

    boolean holds(Step step) {
        return !rewritten.contains(step.label().id())
                && written.get(step.label().id()).stream()
                        .anyMatch(own -> own.getClass() == step.getClass()
                                && sources(own).equals(sources(step)))
                && !isSetOperation(step);
    }

    /** These are joins without a join's tuning methods. */
    private static boolean isSetOperation(Step step) {
        return step instanceof Join join
                && !join.kind().outputsRight()
                && !join.keyPairs().isEmpty()
                && join.keyPairs().stream().allMatch(Join.KeyPair::nullSafe);
    }

    private List<Set<StepId>> sources(Step step) {
        return step.inputs().stream().map(scans::of).toList();
    }

    /** Without those that a rule reads again only to filter by them. */
    private Set<StepId> scansBelow(Step step) {
        return step instanceof Scan
                ? Set.of(step.label().id())
                : step.children().stream()
                        .limit(step.label().isReduction() ? 1 : Long.MAX_VALUE)
                        .flatMap(child -> scans.of(child).stream())
                        .collect(toSet());
    }
}
