package dev.stepwise.core.planner.normalize;

import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.Union;
import dev.stepwise.core.plan.Windowing;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.planner.property.RequiredColumns;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Takes out what no step reads. Spark would too, but not once a rule has made a key of it, and it might fail. */
public final class PruneColumns {
    private PruneColumns() {}

    public static Step apply(Step plan) {
        RequiredColumns required = RequiredColumns.of(plan);
        return Plans.rebuilt(plan, (original, step) -> pruned(original, step, required.from(original)));
    }

    /** The other kinds of step define no column that they can do without. */
    private static Step pruned(Step original, Step step, Set<Slot> wanted) {
        if (step instanceof Project project) {
            return new Project(step.label(), project.input(), RequiredColumns.only(project.columns(), wanted));
        }
        if (step instanceof Aggregate groups) {
            List<Output> calls = RequiredColumns.only(groups.calls(), wanted);
            return new Aggregate(step.label(), groups.input(), groups.keys(), calls, groups.groupingSets());
        }
        if (step instanceof Windowing window) {
            List<Output> calls = RequiredColumns.only(window.calls(), wanted);
            return calls.isEmpty() ? window.input() : window.with(step.label(), window.input(), calls);
        }
        if (step instanceof Union) {
            List<Step> sides = IntStream.range(0, 2)
                    .mapToObj(i -> keeping(
                            step.inputs().get(i),
                            RequiredColumns.ofInput(original, original.inputs().get(i), wanted)))
                    .toList();
            List<Slot> output = step.output().stream().filter(wanted::contains).toList();
            return new Union(step.label(), sides.get(0), sides.get(1), output, Set.of());
        }
        return step;
    }

    private static Step keeping(Step step, Set<Slot> columns) {
        return step.output().equals(List.copyOf(columns))
                ? step
                : Project.keeping(step.label().helper(), step, columns);
    }
}
