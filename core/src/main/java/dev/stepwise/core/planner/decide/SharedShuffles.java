package dev.stepwise.core.planner.decide;

import static java.util.stream.Collectors.toSet;

import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.Explode;
import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Join.Side;
import dev.stepwise.core.plan.JoinStrategy;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Setting;
import dev.stepwise.core.plan.Settings;
import dev.stepwise.core.plan.Sieve;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.Windowing;
import dev.stepwise.core.plan.expr.Expression;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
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
    private final IdentityHashMap<Step, Step> reusedBy = new IdentityHashMap<>();
    private final IdentityHashMap<Step, Step> reuses = new IdentityHashMap<>();

    private SharedShuffles(Function<Step, Settings> settings, Function<Scan, List<Integer>> buckets) {
        this.settings = settings;
        this.buckets = buckets;
    }

    static SharedShuffles in(Step plan, Function<Step, Settings> settings, Function<Scan, List<Integer>> buckets) {
        SharedShuffles shared = new SharedShuffles(settings, buckets);
        shared.visit(plan);
        return shared;
    }

    /** Each has two or more steps, earliest first. */
    List<List<Step>> groups() {
        return groups;
    }

    /** Whether a later step relies on this one's partitioning. */
    boolean isReused(Step step) {
        return reusedBy.containsKey(step);
    }

    /** Whether an input of this step arrives already partitioned. */
    boolean reuses(Step step) {
        return reuses.containsKey(step);
    }

    private Optional<Layout> visit(Step step) {
        step.subqueries().forEach(this::visit);
        List<Optional<Layout>> inputs = step.inputs().stream().map(this::visit).toList();
        if (step instanceof Scan scan) {
            Set<Expression> key = buckets.apply(scan).stream()
                    .map(i -> scan.output().get(i).ref())
                    .collect(toSet());
            return key.isEmpty() ? Optional.empty() : Optional.of(new Layout(List.of(key), scan));
        }
        if (step instanceof Join join) {
            return join(join, inputs);
        }
        if (step instanceof Aggregate aggregate) {
            return aggregate.groupingSets().isEmpty()
                    ? clustered(step, inputs.get(0), Output.values(aggregate.keys()))
                            .map(layout -> renamed(layout, aggregate.keys()))
                    : Optional.empty();
        }
        if (step instanceof Windowing window) {
            return clustered(step, inputs.get(0), window.partition());
        }
        if (step instanceof Project project) {
            return inputs.get(0).map(layout -> renamed(layout, project.columns()));
        }
        return step instanceof Filter || step instanceof Sieve || step instanceof Explode
                ? inputs.get(0)
                : Optional.empty();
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
        reusedBy.put(owner, later);
        reuses.put(later, owner);
        if (owner instanceof Scan) {
            return;
        }
        Set<Step> group = Collections.newSetFromMap(new IdentityHashMap<>());
        List<Step> ordered = new ArrayList<>();
        groups.removeIf(
                other -> other.stream().anyMatch(step -> step == owner || step == later) && ordered.addAll(other));
        ordered.addAll(List.of(owner, later));
        groups.add(ordered.stream().filter(group::add).toList());
    }
}
