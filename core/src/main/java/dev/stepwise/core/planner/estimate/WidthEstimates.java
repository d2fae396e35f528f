package dev.stepwise.core.planner.estimate;

import static java.util.Objects.requireNonNull;

import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.BloomSemiJoin;
import dev.stepwise.core.plan.Boundary;
import dev.stepwise.core.plan.Explode;
import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Limit;
import dev.stepwise.core.plan.Materialize;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Reuse;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Sorting;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.Transform;
import dev.stepwise.core.plan.Union;
import dev.stepwise.core.plan.Windowing;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.stats.Count;
import dev.stepwise.core.stats.Width;
import java.util.List;
import java.util.Optional;

/** How the width of one column carries from the sources through each kind of step. */
record WidthEstimates(Estimator estimator, Slot column) implements Step.Visitor<Optional<Width>> {
    @Override
    public Optional<Width> scan(Scan step) {
        return estimator.source(step).width(column, List.of());
    }

    @Override
    public Optional<Width> reuse(Reuse step) {
        return Optional.of(atSamePosition(step, step.part()));
    }

    @Override
    public Optional<Width> filter(Filter step) {
        return ScanTrace.ofFilteredScan(step, List.of())
                .map(trace -> estimator.source(trace.scan()).width(column, trace.sampleFilters()))
                .orElseGet(() -> passedOn(step));
    }

    @Override
    public Optional<Width> project(Project step) {
        return computed(step, step.columns());
    }

    @Override
    public Optional<Width> join(Join step) {
        return passedOn(step).map(width -> step.kind().outputsRight() ? width.unbounded() : width);
    }

    @Override
    public Optional<Width> bloomSemiJoin(BloomSemiJoin step) {
        return passedOn(step);
    }

    @Override
    public Optional<Width> aggregate(Aggregate step) {
        return computed(step, Plans.concat(step.keys(), step.calls()))
                .map(width -> step.groupingSets().isEmpty() ? width : width.unbounded());
    }

    @Override
    public Optional<Width> window(Windowing step) {
        return passedOn(step);
    }

    @Override
    public Optional<Width> sort(Sorting step) {
        return passedOn(step);
    }

    @Override
    public Optional<Width> limit(Limit step) {
        return passedOn(step);
    }

    @Override
    public Optional<Width> union(Union step) {
        Width left = atSamePosition(step, step.left());
        Width right = atSamePosition(step, step.right());
        return Optional.of(
                new Width(Math.max(left.average(), right.average()), left.totalAtMost() + right.totalAtMost()));
    }

    @Override
    public Optional<Width> explode(Explode step) {
        return passedOn(step).map(Width::unbounded);
    }

    @Override
    public Optional<Width> boundary(Boundary step) {
        return step.passedOn().get(column) instanceof Expression.Ref passed
                ? inInput(step, passed.slot()).map(width -> step.operator().keepsRowCount() ? width : width.unbounded())
                : Optional.empty();
    }

    @Override
    public Optional<Width> transform(Transform step) {
        return Optional.empty();
    }

    @Override
    public Optional<Width> materialize(Materialize step) {
        return passedOn(step);
    }

    private Width atSamePosition(Step step, Step source) {
        return estimator.width(source, source.output().get(step.output().indexOf(column)));
    }

    private Optional<Width> passedOn(Step step) {
        return inInput(step, column);
    }

    private Optional<Width> inInput(Step step, Slot slot) {
        for (Step input : step.inputs()) {
            if (input.outputSet().contains(slot)) {
                return Optional.of(estimator.width(input, slot));
            }
        }
        return Optional.empty();
    }

    /** A function may make a value of any length, so only a bare column keeps its bound. */
    private Optional<Width> computed(Step step, List<Output> columns) {
        Expression value = requireNonNull(Output.definitions(columns).get(column));
        while (value.is(Operator.Checked.class)) {
            value = value.argument(0);
        }
        return value instanceof Expression.Ref ref
                ? inInput(step, ref.slot())
                : value.slots().stream()
                        .filter(slot -> !Width.assumed(slot.type()).equals(Width.NONE))
                        .flatMap(slot -> inInput(step, slot).stream())
                        .map(Width::average)
                        .reduce(Double::sum)
                        .map(average -> new Width(average, Count.UNBOUNDED));
    }
}
