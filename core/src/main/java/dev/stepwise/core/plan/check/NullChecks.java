package dev.stepwise.core.plan.check;

import static java.util.stream.Collectors.joining;

import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.Explode;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.Transform;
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

    private NullChecks() {}

    /** The plan with its checks, ending in a step that verifies every column of the result. */
    public static Step added(Step plan, Type.Struct result) {
        return verified(visit(plan), plan.output(), result).step();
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

    private static Checked visit(Step original) {
        Step step = Plans.mapSubqueries(original, NullChecks::subquery);
        if (step instanceof Scan scan) {
            return new Checked(scan, declared(scan.table(), scan.output()));
        }
        if (step instanceof Join join) {
            return join(join);
        }
        if (step instanceof Union union) {
            return union(union);
        }
        Step source = step.inputs().get(0);
        Checked input = visit(source);
        Map<Slot, Promise> promises = new HashMap<>(input.promises());
        if (step instanceof Transform transform) {
            Step verified =
                    verified(input, source.output(), transform.inputRow()).step();
            return new Checked(transform.mapInputs(old -> verified), declared(transform.result(), transform.output()));
        }
        if (step instanceof Project project) {
            return project(project, input);
        }
        if (step instanceof Aggregate aggregate) {
            List<Output> keys = aggregate.keys().stream()
                    .map(key -> key(key, aggregate.groupingSets().isEmpty(), promises))
                    .toList();
            List<Output> calls = strict(aggregate.calls(), input.promises());
            return new Checked(
                    new Aggregate(step.label(), input.step(), keys, calls, aggregate.groupingSets()), promises);
        }
        if (step instanceof Windowing window) {
            List<Expression> partition = window.partition().stream()
                    .map(key -> lenient(key, promises))
                    .toList();
            List<SortKey> order = window.order().stream()
                    .map(key -> new SortKey(lenient(key.value(), promises), key.direction()))
                    .toList();
            return new Checked(
                    new Windowing(
                            step.label(),
                            input.step(),
                            partition,
                            order,
                            window.frame(),
                            strict(window.calls(), promises)),
                    promises);
        }
        if (step instanceof Explode explode) {
            if (explode.list().type() instanceof Type.ListOf list && !list.nullableElements()) {
                promises.put(explode.element(), new Promise(origin(explode.list(), promises) + "[]", List.of()));
            }
            return new Checked(
                    new Explode(step.label(), input.step(), strict(explode.list(), promises), explode.element()),
                    promises);
        }
        return new Checked(step.mapInputs(old -> input.step()).mapExpressions(e -> lenient(e, promises)), promises);
    }

    private static Step subquery(Step plan) {
        Checked checked = visit(plan);
        return checked.step().output().equals(plan.output())
                ? checked.step()
                : Project.keeping(plan.label().helper(), checked.step(), plan.output());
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

    private static Checked join(Join join) {
        Checked left = visit(join.left());
        Checked right = visit(join.right());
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

    private static Checked union(Union union) {
        Map<Slot, Promise> promises = new HashMap<>();
        List<Map<Slot, Promise>> handedOn = new ArrayList<>();
        Step checked = union.mapInputs(source -> {
            Checked input = visit(source);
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
        return new Checked(checked, promises);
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
