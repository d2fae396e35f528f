package dev.stepwise.core.planner.property;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.BloomSemiJoin;
import dev.stepwise.core.plan.Boundary;
import dev.stepwise.core.plan.Explode;
import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Limit;
import dev.stepwise.core.plan.Materialize;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Reuse;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Sorting;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.StepProperty;
import dev.stepwise.core.plan.Transform;
import dev.stepwise.core.plan.Union;
import dev.stepwise.core.plan.Windowing;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Frame;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.planner.estimate.ScanTrace;
import dev.stepwise.core.planner.estimate.SparkSizes;
import dev.stepwise.core.stats.SourceProfile;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Works out each step's {@link Exposure} from those of its inputs. */
final class Exposures implements Step.Visitor<Exposure> {
    private final Function<Scan, SourceProfile.Traits> sources;
    private final SparkSizes spark;
    private final StepProperty<Exposure> known = new StepProperty<>(step -> step.accept(this));

    Exposures(Function<Scan, SourceProfile.Traits> sources, SparkSizes spark) {
        this.sources = sources;
        this.spark = spark;
    }

    Exposure of(Step step) {
        return known.of(step);
    }

    /** Whether the step's own work can throw for some rows. */
    static boolean canFail(Step step) {
        return step instanceof Transform
                || step instanceof Boundary
                || (step instanceof Windowing window && window.frame().unit() == Frame.Unit.RANGE)
                || step.expressions().stream().anyMatch(Expression::canFail);
    }

    private Exposure inherited(Step step, List<Step> inputs) {
        Exposure below = inputs.stream()
                .map(input -> of(input).map(slots -> Columns.above(step, input, slots)))
                .reduce(Exposure.NONE, Exposure::and);
        return new Exposure(
                canFail(step) ? step.filterable() : Columns.common(below.guardable(), step.filterable()),
                below.deferred(),
                below.constrained(),
                below.hazardous());
    }

    /** Of a step that hands on each row as it comes. */
    private Exposure streaming(Step step) {
        return inherited(step, step.inputs());
    }

    /** Of a step that stores its input's rows, and so computes them. */
    private Exposure blocking(Step step) {
        return streaming(step).withDeferred(Set.of());
    }

    @Override
    public Exposure scan(Scan step) {
        SourceProfile.Traits traits = sources.apply(step);
        Set<Slot> computed = IntStream.range(0, step.output().size())
                .filter(traits.computed())
                .mapToObj(step.output()::get)
                .collect(toSet());
        return new Exposure(computed.isEmpty() ? computed : step.outputSet(), computed, Set.of(), computed);
    }

    @Override
    public Exposure reuse(Reuse step) {
        return inherited(step, List.of(step.part()));
    }

    @Override
    public Exposure filter(Filter step) {
        List<Expression> tests = Expressions.conjuncts(step.condition());
        // Every join has a null test of its own keys, so a copied one tells nothing new.
        Set<Slot> constrained = Expressions.slots(tests.stream()
                .filter(test -> !(test.is(Scalar.IS_NOT_NULL) && test.argument(0) instanceof Expression.Ref))
                .toList());
        return streaming(step).and(new Exposure(Set.of(), Set.of(), constrained, Columns.readByFailing(tests)));
    }

    @Override
    public Exposure project(Project step) {
        Map<Slot, Expression> columns = step.definitionsIn(step.input());
        Set<Slot> constants = Set.copyOf(
                Maps.filterValues(columns, value -> value.slots().isEmpty()).keySet());
        return streaming(step)
                .and(new Exposure(
                        Set.of(),
                        Columns.failing(columns),
                        constants,
                        Columns.failing(Maps.filterValues(columns, value -> mayMeetOtherRows(value, step.input())))));
    }

    /** Whether Spark could move the value to where it sees rows that the input drops. Directly above a scan it only joins the filters there. */
    private boolean mayMeetOtherRows(Expression value, Step input) {
        return value.canFail()
                && ScanTrace.ofFilteredScan(input, List.of())
                        .filter(trace -> value.slots().stream()
                                        .map(trace.scan().output()::indexOf)
                                        .anyMatch(column -> !sources.apply(trace.scan())
                                                .partitions()
                                                .contains(column))
                                && of(trace.scan()).hazardous().isEmpty())
                        .isEmpty();
    }

    @Override
    public Exposure join(Join step) {
        Exposure own = new Exposure(
                Set.of(),
                Set.of(),
                Expressions.slots(step.residual()),
                Columns.readByFailing(Expressions.conjuncts(step.condition())));
        Exposure both = of(step.left()).and(of(step.right())).and(own);
        Set<Slot> deferred = Stream.of(Join.Side.values())
                .map(side -> deferredPast(step, side))
                .reduce(Set.of(), Columns::union);
        return streaming(step)
                .and(both.map(slots -> Columns.equated(step, slots)))
                .withDeferred(deferred)
                .map(slots -> Columns.common(slots, step.outputSet()));
    }

    /** The columns of a side that Spark, left alone, would compute only for the rows that come out of the join. */
    Set<Slot> deferredPast(Join join, Join.Side side) {
        // A nested loop reads all of its condition's columns for every row.
        Set<Slot> read = join.keyPairs().isEmpty() ? join.condition().slots() : Expressions.slots(join.keys(side));
        Set<Slot> unread = Set.copyOf(Sets.difference(of(join.input(side)).deferred(), read));
        return !unread.isEmpty() && spark.mayStream(join, side) ? unread : Set.of();
    }

    @Override
    public Exposure bloomSemiJoin(BloomSemiJoin step) {
        return streaming(step);
    }

    @Override
    public Exposure aggregate(Aggregate step) {
        Set<Slot> failing = Columns.failing(step.definitionsIn(step.input()));
        return blocking(step).and(new Exposure(Set.of(), Set.of(), Set.of(), failing));
    }

    @Override
    public Exposure window(Windowing step) {
        return blocking(step);
    }

    @Override
    public Exposure sort(Sorting step) {
        return blocking(step);
    }

    @Override
    public Exposure limit(Limit step) {
        return streaming(step);
    }

    @Override
    public Exposure union(Union step) {
        return streaming(step);
    }

    @Override
    public Exposure explode(Explode step) {
        return streaming(step)
                .and(new Exposure(Set.of(), Set.of(), Columns.common(step.list().slots(), step.outputSet()), Set.of()));
    }

    @Override
    public Exposure boundary(Boundary step) {
        Exposure unknown = Exposure.NONE.map(none -> step.outputSet());
        return switch (step.flow()) {
            case OBSERVES, SCATTERS -> unknown.withDeferred(Set.of());
            case GENERATES ->
                unknown.withDeferred(Set.copyOf(Maps.filterValues(
                                step.passedOn(),
                                column -> Columns.overlap(
                                        column.slots(), of(step.inputs().get(0)).deferred()))
                        .keySet()));
            case UNKNOWN -> unknown;
        };
    }

    @Override
    public Exposure transform(Transform step) {
        return Exposure.NONE.map(none -> step.outputSet());
    }

    @Override
    public Exposure materialize(Materialize step) {
        return blocking(step);
    }
}
