package dev.stepwise.core.planner.rewrite;

import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.BloomSemiJoin;
import dev.stepwise.core.plan.Boundary;
import dev.stepwise.core.plan.Explode;
import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Limit;
import dev.stepwise.core.plan.Materialize;
import dev.stepwise.core.plan.Plans;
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
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.plan.expr.SortKey;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.planner.estimate.ScanTrace;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Numbers steps so that two get the same number exactly if they compute the same, whatever their names and slots. */
final class Shapes implements Step.Visitor<Object> {
    private final Map<List<Object>, Integer> numbers = new HashMap<>();
    private final List<Slot> byPosition = new ArrayList<>();
    private final StepProperty<Integer> shapes = new StepProperty<>(this::numbered);

    private final boolean withFilters;

    Shapes() {
        this(true);
    }

    private Shapes(boolean withFilters) {
        this.withFilters = withFilters;
    }

    /** Shapes to which the filters directly above a scan make no difference. */
    static Shapes apartFromFilters() {
        return new Shapes(false);
    }

    int of(Step step) {
        return shapes.of(step);
    }

    private int numbered(Step step) {
        if (!withFilters
                && step instanceof Filter filter
                && ScanTrace.ofFilteredScan(step, List.of()).isPresent()) {
            return shapes.of(filter.input());
        }
        List<Slot> inputs = step.inputSlots();
        while (byPosition.size() < inputs.size()) {
            byPosition.add(new Slot("", Type.Atom.NULL));
        }
        Map<Slot, Expression> anonymous = Plans.pair(inputs, Expressions.refs(byPosition.subList(0, inputs.size())));
        List<Object> shape = List.of(
                step.getClass(),
                step.accept(this),
                step.label().tuning(),
                step.children().stream().map(shapes::of).toList(),
                step.expressions().stream().map(e -> e.substitute(anonymous)).toList());
        int next = numbers.size();
        return numbers.computeIfAbsent(shape, any -> next);
    }

    // Each gives what sets two steps of its kind apart, beyond their children and expressions.

    @Override
    public Object scan(Scan step) {
        return List.of(step.table(), step.location());
    }

    @Override
    public Object reuse(Reuse step) {
        return List.of();
    }

    @Override
    public Object filter(Filter step) {
        return List.of();
    }

    @Override
    public Object project(Project step) {
        return List.of();
    }

    @Override
    public Object join(Join step) {
        return List.of(step.kind(), step.spread(), step.isFenced());
    }

    @Override
    public Object bloomSemiJoin(BloomSemiJoin step) {
        return step.capacity();
    }

    @Override
    public Object aggregate(Aggregate step) {
        return List.of(step.keys().size(), step.groupingSets());
    }

    @Override
    public Object window(Windowing step) {
        return List.of(step.partition().size(), directions(step.order()), step.frame());
    }

    @Override
    public Object sort(Sorting step) {
        return directions(step.order());
    }

    @Override
    public Object limit(Limit step) {
        return step.rows();
    }

    @Override
    public Object union(Union step) {
        return List.of();
    }

    @Override
    public Object explode(Explode step) {
        return List.of();
    }

    @Override
    public Object boundary(Boundary step) {
        return step;
    }

    @Override
    public Object transform(Transform step) {
        return step;
    }

    @Override
    public Object materialize(Materialize step) {
        return List.of();
    }

    private static List<SortKey.Direction> directions(List<SortKey> order) {
        return order.stream().map(SortKey::direction).toList();
    }
}
