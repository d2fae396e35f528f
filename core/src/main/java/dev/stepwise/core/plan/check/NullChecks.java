package dev.stepwise.core.plan.check;

import static java.util.stream.Collectors.joining;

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
import dev.stepwise.core.plan.StepProperty;
import dev.stepwise.core.plan.Transform;
import dev.stepwise.core.plan.UnaryStep;
import dev.stepwise.core.plan.Union;
import dev.stepwise.core.plan.Windowing;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.plan.expr.SortKey;
import dev.stepwise.core.plan.type.Field;
import dev.stepwise.core.plan.type.NumberTypes;
import dev.stepwise.core.plan.type.TableSpec;
import dev.stepwise.core.plan.type.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Makes a null in a source's non-null column an error where it would be computed with or put out. Until then the column
 * stays bare, so that filters, join keys and group keys push down and partition as they do in plain Spark.
 */
public final class NullChecks {
    /**
     * A column's declaration that it holds no null, not yet verified.
     *
     * @param matched columns that are null exactly where an outer join found no row, which is no breach
     */
    private record Promise(String origin, List<Slot> matched) {}

    private record Checked(Step step, Map<Slot, Promise> promises) {}

    private final StepProperty<Checked> checked = new StepProperty<>(this::check);

    private NullChecks() {}

    /** The plan with its checks, ending in a step that verifies every column of the result. */
    public static Step added(Step plan, Type.Struct result) {
        return verified(new NullChecks().checked.of(plan), plan.output(), result)
                .step();
    }

    private static Checked verified(Checked input, List<Slot> slots, Type.Struct row) {
        List<Output> columns = new ArrayList<>();
        for (int i = 0; i < slots.size(); i++) {
            Field field = row.fields().get(i);
            Expression value = strict(slots.get(i).ref(), input.promises());
            if (!field.nullable() && !value.is(Operator.Checked.class)) {
                value = new Operator.Checked(breach(row + "." + field.column())).of(value.type(), value);
            }
            columns.add(Output.of(field.column(), value));
        }
        return new Checked(new Project(input.step().label().helper(), input.step(), columns), Map.of());
    }

    public static String breach(String column) {
        return "column " + column
                + " holds a null but is declared non-null; declare it @Nullable or filter the nulls out";
    }

    private Checked check(Step original) {
        return Plans.mapSubqueries(original, this::subquery).accept(new Step.Visitor<>() {
            @Override
            public Checked scan(Scan step) {
                return new Checked(step, declared(step.table(), step.output()));
            }

            @Override
            public Checked reuse(Reuse step) {
                return NullChecks.reuse(step, checked.of(step.part()));
            }

            @Override
            public Checked filter(Filter step) {
                return leniently(step);
            }

            @Override
            public Checked project(Project step) {
                return NullChecks.project(step, checked.of(step.input()));
            }

            @Override
            public Checked join(Join step) {
                return NullChecks.join(step, checked.of(step.left()), checked.of(step.right()));
            }

            @Override
            public Checked bloomSemiJoin(BloomSemiJoin step) {
                return join(step.exact());
            }

            @Override
            public Checked aggregate(Aggregate step) {
                return NullChecks.aggregate(step, checked.of(step.input()));
            }

            @Override
            public Checked window(Windowing step) {
                return NullChecks.window(step, checked.of(step.input()));
            }

            @Override
            public Checked sort(Sorting step) {
                return leniently(step);
            }

            @Override
            public Checked limit(Limit step) {
                return leniently(step);
            }

            @Override
            public Checked union(Union step) {
                return NullChecks.this.union(step);
            }

            @Override
            public Checked explode(Explode step) {
                return NullChecks.explode(step, checked.of(step.input()));
            }

            @Override
            public Checked boundary(Boundary step) {
                throw new IllegalArgumentException("a query is checked before its Datasets are planned through");
            }

            @Override
            public Checked transform(Transform step) {
                Step verified = verified(checked.of(step.input()), step.input().output(), step.inputRow())
                        .step();
                return new Checked(step.mapInputs(old -> verified), declared(step.result(), step.output()));
            }

            @Override
            public Checked materialize(Materialize step) {
                return leniently(step);
            }
        });
    }

    private Checked leniently(UnaryStep step) {
        Checked input = checked.of(step.input());
        return new Checked(
                step.mapInputs(old -> input.step()).mapExpressions(e -> lenient(e, input.promises())),
                input.promises());
    }

    /** The checked part may have further columns, which its promises need. */
    private static Checked reuse(Reuse step, Checked part) {
        Map<Slot, Slot> own = new HashMap<>();
        for (int i = 0; i < step.output().size(); i++) {
            own.put(step.part().output().get(i), step.output().get(i));
        }
        UnaryOperator<Slot> renamed = slot -> own.computeIfAbsent(slot, Slot::twin);
        Map<Slot, Promise> promises = new HashMap<>();
        part.promises()
                .forEach((slot, promise) -> promises.put(
                        renamed.apply(slot),
                        new Promise(
                                promise.origin(),
                                promise.matched().stream().map(renamed).toList())));
        return new Checked(
                new Reuse(
                        step.label(),
                        part.step(),
                        part.step().output().stream().map(renamed).toList()),
                promises);
    }

    private static Checked aggregate(Aggregate step, Checked input) {
        Map<Slot, Promise> promises = new HashMap<>(input.promises());
        List<Output> keys = step.keys().stream()
                .map(key -> key(key, step.groupingSets().isEmpty(), promises))
                .toList();
        List<Output> calls = strict(step.calls(), input.promises());
        return new Checked(new Aggregate(step.label(), input.step(), keys, calls, step.groupingSets()), promises);
    }

    private static Checked window(Windowing step, Checked input) {
        Map<Slot, Promise> promises = input.promises();
        List<Expression> partition =
                step.partition().stream().map(key -> lenient(key, promises)).toList();
        List<SortKey> order = step.order().stream()
                .map(key -> new SortKey(lenient(key.value(), promises), key.direction()))
                .toList();
        return new Checked(
                new Windowing(
                        step.label(), input.step(), partition, order, step.frame(), strict(step.calls(), promises)),
                promises);
    }

    private static Checked explode(Explode step, Checked input) {
        Map<Slot, Promise> promises = new HashMap<>(input.promises());
        if (step.list().type() instanceof Type.ListOf list && !list.nullableElements()) {
            promises.put(step.element(), new Promise(origin(step.list(), promises) + "[]", List.of()));
        }
        return new Checked(
                new Explode(step.label(), input.step(), strict(step.list(), promises), step.element()), promises);
    }

    private Step subquery(Step plan) {
        Step step = checked.of(plan).step();
        return step.output().equals(plan.output())
                ? step
                : Project.keeping(plan.label().helper(), step, plan.output());
    }

    private static Map<Slot, Promise> declared(TableSpec table, List<Slot> slots) {
        Map<Slot, Promise> promises = new HashMap<>();
        for (int i = 0; i < slots.size(); i++) {
            Field field = table.row().fields().get(i);
            if (!field.nullable()) {
                promises.put(slots.get(i), new Promise(table.name() + "." + field.column(), List.of()));
            }
        }
        return promises;
    }

    private static Checked project(Project project, Checked input) {
        Map<Slot, Promise> promises = new HashMap<>();
        List<Output> columns = new ArrayList<>();
        Set<Slot> carried = new LinkedHashSet<>();
        for (Output column : project.columns()) {
            Promise promise = promiseOf(column.value(), input.promises());
            if (promise == null) {
                columns.add(new Output(column.slot(), strict(column.value(), input.promises())));
            } else {
                columns.add(column);
                promises.put(column.slot(), promise);
                carried.addAll(promise.matched());
            }
        }
        project.output().forEach(carried::remove);
        columns.addAll(Output.passing(carried));
        return new Checked(new Project(project.label(), input.step(), columns), promises);
    }

    /** A bare key hands its promise on, unless a null of the breach could not be told from a legal one afterwards. */
    private static Output key(Output key, boolean plain, Map<Slot, Promise> promises) {
        Promise promise = promiseOf(key.value(), promises);
        if (promise != null && plain && promise.matched().isEmpty()) {
            promises.put(key.slot(), promise);
            return key;
        }
        return new Output(key.slot(), strict(key.value(), promises));
    }

    private static Checked join(Join join, Checked leftInput, Checked rightInput) {
        Checked left = leftInput;
        Checked right = rightInput;
        Map<Slot, Promise> before = new HashMap<>(left.promises());
        before.putAll(right.promises());
        if (join.kind() == Join.Kind.FULL) {
            left = padded(left, Optional.empty());
            right = padded(right, Optional.empty());
        } else if (join.kind() == Join.Kind.LEFT) {
            // A matched row has its key, which saves carrying a marker through the shuffle.
            right = padded(
                    right,
                    join.keyPairs().stream()
                            .filter(pair -> !pair.nullSafe() && unwidened(pair.right()) instanceof Expression.Ref)
                            .map(pair -> pair.right().slots().iterator().next())
                            .findFirst());
        }
        Map<Slot, Promise> promises = new HashMap<>(left.promises());
        promises.putAll(right.promises());
        return new Checked(
                new Join(join.label(), join.kind(), left.step(), right.step(), lenient(join.condition(), before)),
                promises);
    }

    private static Checked padded(Checked side, Optional<Slot> key) {
        Output marker = Output.of("matched", Expressions.TRUE);
        Slot matched = key.orElse(marker.slot());
        Map<Slot, Promise> promises = new HashMap<>();
        side.promises()
                .forEach((slot, promise) -> promises.put(
                        slot, new Promise(promise.origin(), Plans.concat(promise.matched(), List.of(matched)))));
        promises.remove(matched);
        return new Checked(
                key.isPresent()
                        ? side.step()
                        : Project.adding(side.step().label().helper(), side.step(), List.of(marker)),
                promises);
    }

    private Checked union(Union union) {
        Map<Slot, Promise> promises = new HashMap<>();
        List<Map<Slot, Promise>> handedOn = new ArrayList<>();
        Step united = union.mapInputs(source -> {
            Checked input = checked.of(source);
            Map<Slot, Promise> own = new HashMap<>();
            List<Output> columns = new ArrayList<>();
            for (int i = 0; i < source.output().size(); i++) {
                Slot slot = source.output().get(i);
                Promise promise = input.promises().get(slot);
                boolean bare = promise != null
                        && promise.matched().isEmpty()
                        && !union.nullable().contains(i);
                if (promise != null && bare) {
                    own.put(union.output().get(i), promise);
                }
                columns.add(Output.of(slot.name(), bare ? slot.ref() : strict(slot.ref(), input.promises())));
            }
            handedOn.add(own);
            return new Project(union.label().helper(), input.step(), columns);
        });
        handedOn.forEach(own -> own.forEach((slot, promise) -> promises.merge(
                slot, promise, (a, b) -> a.equals(b) ? a : new Promise(a.origin() + " or " + b.origin(), List.of()))));
        return new Checked(united, promises);
    }

    /** The promise of a column that is passed on as it is, or merely widened. */
    private static @Nullable Promise promiseOf(Expression value, Map<Slot, Promise> promises) {
        return unwidened(value) instanceof Expression.Ref ref ? promises.get(ref.slot()) : null;
    }

    private static Expression unwidened(Expression value) {
        return value.is(Scalar.CAST)
                        && NumberTypes.holds(value.type(), value.argument(0).type())
                ? value.argument(0)
                : value;
    }

    private static List<Output> strict(List<Output> outputs, Map<Slot, Promise> promises) {
        return outputs.stream()
                .map(output -> new Output(output.slot(), strict(output.value(), promises)))
                .toList();
    }

    private static Expression strict(Expression value, Map<Slot, Promise> promises) {
        if (value instanceof Expression.Ref ref && promises.containsKey(ref.slot())) {
            Promise promise = promises.get(ref.slot());
            return new Operator.Checked(breach(promise.origin()))
                    .of(value.type(), Plans.concat(List.of(value), Expressions.refs(promise.matched())));
        }
        if (value instanceof Expression.Apply apply
                && apply.operator() instanceof Operator.FieldOf of
                && !of.field().nullable()) {
            Expression parent = strict(value.argument(0), promises);
            return new Operator.Checked(breach(origin(value, promises)))
                    .of(value.type(), of.of(value.type(), parent), parent);
        }
        return value.mapArguments(argument -> strict(argument, promises));
    }

    /** Leaves nulls to SQL, except on their way into the user's own code. */
    private static Expression lenient(Expression value, Map<Slot, Promise> promises) {
        return value.is(Operator.Lambda.class)
                ? strict(value, promises)
                : value.mapArguments(argument -> lenient(argument, promises));
    }

    private static String origin(Expression value, Map<Slot, Promise> promises) {
        if (value instanceof Expression.Apply apply && apply.operator() instanceof Operator.FieldOf of) {
            return origin(value.argument(0), promises) + "." + of.field().column();
        }
        Promise promise = promiseOf(value, promises);
        return promise != null
                ? promise.origin()
                : value.slots().stream().map(Slot::name).collect(joining(", "));
    }
}
