package dev.stepwise.core.planner.decide;

import static java.util.stream.Collectors.toSet;

import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.BloomSemiJoin;
import dev.stepwise.core.plan.Boundary;
import dev.stepwise.core.plan.Explode;
import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Join.Side;
import dev.stepwise.core.plan.JoinStrategy;
import dev.stepwise.core.plan.Limit;
import dev.stepwise.core.plan.Materialize;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Reuse;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Setting;
import dev.stepwise.core.plan.Settings;
import dev.stepwise.core.plan.Sorting;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.StepProperty;
import dev.stepwise.core.plan.Transform;
import dev.stepwise.core.plan.Union;
import dev.stepwise.core.plan.Windowing;
import dev.stepwise.core.plan.expr.Expression;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Finds the steps that share a shuffle: Spark does not shuffle again rows that already lie by the right key. */
final class SharedShuffles {
    /**
     * How a step's output is partitioned.
     *
     * @param keys each a set of expressions that the rows are hashed by; a join has one for each side
     * @param owner the step whose shuffle it was, or a bucketed scan
     */
    private record Layout(List<Set<Expression>> keys, Step owner) {}

    private final Function<Step, Settings> settings;
    private final Function<Scan, List<Integer>> buckets;
    private final List<List<Step>> groups = new ArrayList<>();
    private final Set<Step> reused = new HashSet<>();
    private final Set<Step> reuses = new HashSet<>();

    private final StepProperty<Optional<Layout>> layouts = new StepProperty<>(this::layout);

    private SharedShuffles(Function<Step, Settings> settings, Function<Scan, List<Integer>> buckets) {
        this.settings = settings;
        this.buckets = buckets;
    }

    static SharedShuffles in(Step plan, Function<Step, Settings> settings, Function<Scan, List<Integer>> buckets) {
        SharedShuffles shared = new SharedShuffles(settings, buckets);
        shared.layouts.of(plan);
        return shared;
    }

    /** Each has two or more steps, earliest first. */
    List<List<Step>> groups() {
        return groups;
    }

    /** Whether a later step relies on this one's partitioning. */
    boolean isReused(Step step) {
        return reused.contains(step);
    }

    /** Whether an input of this step arrives already partitioned. */
    boolean reuses(Step step) {
        return reuses.contains(step);
    }

    private Optional<Layout> layout(Step any) {
        List<Optional<Layout>> inputs = any.inputs().stream().map(layouts::of).toList();
        return any.accept(new Step.Visitor<>() {
            @Override
            public Optional<Layout> scan(Scan step) {
                Set<Expression> key = buckets.apply(step).stream()
                        .map(i -> step.output().get(i).ref())
                        .collect(toSet());
                return key.isEmpty() ? Optional.empty() : Optional.of(new Layout(List.of(key), step));
            }

            @Override
            public Optional<Layout> join(Join step) {
                return SharedShuffles.this.join(step, inputs);
            }

            @Override
            public Optional<Layout> aggregate(Aggregate step) {
                return step.groupingSets().isEmpty()
                        ? clustered(step, inputs.get(0), Output.values(step.keys()))
                                .map(layout -> renamed(layout, step.keys()))
                        : Optional.empty();
            }

            @Override
            public Optional<Layout> window(Windowing step) {
                return clustered(step, inputs.get(0), step.partition());
            }

            @Override
            public Optional<Layout> project(Project step) {
                return inputs.get(0).map(layout -> renamed(layout, step.columns()));
            }

            @Override
            public Optional<Layout> filter(Filter step) {
                return inputs.get(0);
            }

            @Override
            public Optional<Layout> bloomSemiJoin(BloomSemiJoin step) {
                return inputs.get(0);
            }

            @Override
            public Optional<Layout> explode(Explode step) {
                return inputs.get(0);
            }

            @Override
            public Optional<Layout> reuse(Reuse step) {
                return Optional.empty();
            }

            @Override
            public Optional<Layout> sort(Sorting step) {
                return Optional.empty();
            }

            @Override
            public Optional<Layout> limit(Limit step) {
                return Optional.empty();
            }

            @Override
            public Optional<Layout> union(Union step) {
                return Optional.empty();
            }

            @Override
            public Optional<Layout> boundary(Boundary step) {
                return Optional.empty();
            }

            @Override
            public Optional<Layout> transform(Transform step) {
                return Optional.empty();
            }

            @Override
            public Optional<Layout> materialize(Materialize step) {
                return Optional.empty();
            }
        });
    }

    private Optional<Layout> join(Join join, List<Optional<Layout>> inputs) {
        Settings own = settings.apply(join);
        Optional<JoinStrategy> broadcast = own.strategy().filter(JoinStrategy::isBroadcast);
        if (broadcast.isPresent() || join.keyPairs().isEmpty()) {
            return broadcast.flatMap(strategy -> inputs.get(strategy.side() == Side.LEFT ? 1 : 0));
        }
        if (join.spread().isPresent()) {
            return Optional.empty();
        }
        List<Set<Expression>> keys = Stream.of(Side.values())
                .map(side -> Set.copyOf(join.keys(side)))
                .toList();
        for (int i = 0; i < 2; i++) {
            Set<Expression> key = keys.get(i);
            inputs.get(i)
                    .filter(layout -> layout.keys().contains(key))
                    .ifPresent(layout -> share(layout.owner(), join));
        }
        return join.kind() == Join.Kind.FULL || own.is(Setting.FORCE_SPLIT, true)
                ? Optional.empty()
                : Optional.of(new Layout(join.kind() == Join.Kind.INNER ? keys : keys.subList(0, 1), join));
    }

    private Optional<Layout> clustered(Step step, Optional<Layout> input, List<Expression> key) {
        Optional<Layout> satisfying =
                input.filter(layout -> layout.keys().stream().anyMatch(key::containsAll));
        satisfying.ifPresent(layout -> share(layout.owner(), step));
        return key.isEmpty()
                ? Optional.empty()
                : satisfying.or(() -> Optional.of(new Layout(List.of(Set.copyOf(key)), step)));
    }

    private static Layout renamed(Layout layout, List<Output> columns) {
        Map<Expression, Expression> names = new HashMap<>();
        columns.forEach(
                column -> names.putIfAbsent(column.value(), column.slot().ref()));
        return new Layout(
                layout.keys().stream()
                        .filter(names.keySet()::containsAll)
                        .map(key -> key.stream().map(names::get).collect(toSet()))
                        .toList(),
                layout.owner());
    }

    private void share(Step owner, Step later) {
        reused.add(owner);
        reuses.add(later);
        if (owner instanceof Scan) {
            return;
        }
        Set<Step> merged = new LinkedHashSet<>();
        groups.removeIf(other -> (other.contains(owner) || other.contains(later)) && merged.addAll(other));
        merged.addAll(List.of(owner, later));
        groups.add(List.copyOf(merged));
    }
}
