package dev.stepwise.core.tosql;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.plan.expr.SortKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The clauses of one {@code SELECT}. Its expressions read the slots of its sources. A group key stands in them under the mark
 * {@link Operator.Grouping#KEY}, so that it is written the same way everywhere, and a call over a window under {@link Operator.Over}.
 */
record Select(
        List<Source> sources,
        List<Expression> where,
        Optional<Groups> groups,
        List<Column> columns,
        List<SortKey> order,
        OptionalInt limit) {
    /** An item of the select list, and the slot of the plan that it stands for. */
    record Column(Slot slot, String name, Expression value) {
        /** Of a scalar subquery's value, to which nothing refers. */
        static final String NO_NAME = "";

        static Column of(Slot slot, Expression value) {
            return new Column(slot, slot.name(), value);
        }

        /** For a value that the user has not named. */
        static Column unnamed(Slot slot, Expression value) {
            return new Column(slot, nameOf(value), value);
        }

        private static String nameOf(Expression value) {
            if (value instanceof Expression.Ref ref) {
                return ref.slot().name();
            }
            if (value.is(Operator.Over.class) || value.is(Operator.Grouping.KEY)) {
                return nameOf(value.argument(0));
            }
            return value instanceof Expression.Apply call && call.operator() instanceof Enum<?> function
                    ? Stream.concat(
                                    Stream.of(function.name().toLowerCase(Locale.ROOT)),
                                    value.slots().stream().limit(1).map(Slot::name))
                            .collect(joining("_"))
                    : "value";
        }
    }

    /** {@code sets} has positions in {@code keys}, and is empty for a plain {@code GROUP BY}. */
    record Groups(List<Expression> keys, List<List<Integer>> sets, List<Expression> having) {}

    /** All columns of the rows, which stand for these. */
    static Select from(Source.Rows rows, List<Column> columns) {
        List<Slot> own = columns.stream()
                .map(column -> new Slot(column.name(), column.slot().type()))
                .toList();
        return new Select(
                List.of(Source.of(rows, own)),
                List.of(),
                Optional.empty(),
                IntStream.range(0, own.size())
                        .mapToObj(i -> new Column(
                                columns.get(i).slot(),
                                columns.get(i).name(),
                                own.get(i).ref()))
                        .toList(),
                List.of(),
                OptionalInt.empty());
    }

    Select withColumns(List<Column> other) {
        return new Select(sources, where, groups, other, order, limit);
    }

    Select withOrder(List<SortKey> other) {
        return new Select(sources, where, groups, columns, other, limit);
    }

    Select limited(int rows) {
        return new Select(sources, where, groups, columns, order, OptionalInt.of(Math.min(rows, limit.orElse(rows))));
    }

    /** By {@code HAVING} if it has groups, and else by {@code WHERE}. */
    Select filtered(List<Expression> conditions) {
        return new Select(
                sources,
                groups.isPresent() ? where : Plans.concat(where, conditions),
                groups.map(old -> new Groups(old.keys(), old.sets(), Plans.concat(old.having(), conditions))),
                columns,
                order,
                limit);
    }

    /** For a reader that ends the order. A limit still needs it. */
    Select unordered() {
        return limit.isPresent() ? this : withOrder(List.of());
    }

    /** With its columns standing for these slots, by position. */
    Select standingFor(List<Slot> slots) {
        return withColumns(IntStream.range(0, slots.size())
                .mapToObj(i -> new Column(
                        slots.get(i), columns.get(i).name(), columns.get(i).value()))
                .toList());
    }

    /** The same rows from a new {@code SELECT} around this one, to which any clause can be added. */
    Select nested() {
        return from(new Source.Nested(name(), this, isCorrelated()), columns);
    }

    Select nestedInOrder() {
        return readInOrder(body -> new Source.Nested(name(), body, isCorrelated()));
    }

    /** SQL keeps no order of a subquery, so this one passes on its sort keys, and the new {@code SELECT} sorts by them. */
    Select readInOrder(Function<Select, Source.Rows> asRows) {
        List<Column> all = new ArrayList<>(columns);
        SortKey.values(order).stream()
                .distinct()
                .filter(key -> !values().contains(key))
                .forEach(key -> all.add(Column.unnamed(new Slot("key", key.type()), key)));
        Select body = withColumns(List.copyOf(all));
        Select outer = from(asRows.apply(body.unordered()), body.columns());
        return outer.withColumns(outer.columns().subList(0, columns.size()))
                .withOrder(order.stream()
                        .map(key ->
                                new SortKey(outer.values().get(body.values().indexOf(key.value())), key.direction()))
                        .toList());
    }

    List<Expression> values() {
        return columns.stream().map(Column::value).toList();
    }

    List<Expression> keys() {
        return groups.map(Groups::keys).orElse(List.of());
    }

    List<Expression> having() {
        return groups.map(Groups::having).orElse(List.of());
    }

    /** Those of all of its clauses. */
    List<Expression> expressions() {
        return Stream.of(
                        values(),
                        sources.stream()
                                .flatMap(source -> source.expressions().stream())
                                .toList(),
                        where,
                        keys(),
                        having(),
                        SortKey.values(order))
                .flatMap(List::stream)
                .toList();
    }

    Map<Slot, Expression> definitions() {
        return columns.stream().collect(toMap(Column::slot, Column::value));
    }

    /** The columns of its sources. */
    Set<Slot> slots() {
        return sources.stream().flatMap(source -> source.slots().stream()).collect(toSet());
    }

    boolean isCorrelated() {
        return !slots().containsAll(Expressions.slots(expressions()))
                || sources.stream().anyMatch(source -> source.rows().isCorrelated());
    }

    boolean hasWindows() {
        return Stream.concat(values().stream(), SortKey.values(order).stream()).anyMatch(Select::hasWindow);
    }

    static boolean hasWindow(Expression value) {
        return value.nodes().anyMatch(node -> node.is(Operator.Over.class));
    }

    /** Whether each value is computed from one row of the sources. */
    boolean isRowByRow() {
        return groups.isEmpty() && !hasWindows();
    }

    /** Whether it has no clause that SQL applies later than {@code WHERE}. */
    boolean endsAtWhere() {
        return isRowByRow() && order.isEmpty() && limit.isEmpty();
    }

    boolean onlyRenames() {
        return values().stream().allMatch(Expression.Ref.class::isInstance)
                && slots().containsAll(Expressions.slots(values()));
    }

    /** The set operation of which this only picks columns, if it is no more than that. */
    Optional<Source.Combined> asSetOperation() {
        return sources.size() == 1
                        && sources.get(0).rows() instanceof Source.Combined combined
                        && where.isEmpty()
                        && endsAtWhere()
                        && onlyRenames()
                        && (combined.operator() == Source.SetOperator.UNION_ALL
                                || Expressions.slots(values()).equals(slots()))
                ? Optional.of(combined)
                : Optional.empty();
    }

    /** Of {@link #asSetOperation}, each with the columns that this picks. */
    List<Select> branches() {
        List<Expression> all = Expressions.refs(sources.get(0).slots());
        return asSetOperation().orElseThrow().branches().stream()
                .map(branch -> branch.withColumns(columns.stream()
                        .map(column -> new Column(
                                column.slot(),
                                column.name(),
                                branch.columns()
                                        .get(all.indexOf(column.value()))
                                        .value()))
                        .toList()))
                .toList();
    }

    /** That of its first table. */
    String name() {
        return sources.get(0).rows().name();
    }

    /** A name for it as a CTE, from the last thing that it does. */
    String description() {
        return name().replaceFirst("_(top|windowed|grouped|joined|filtered|rows)$", "") + "_"
                + (limit.isPresent()
                        ? "top"
                        : hasWindows()
                                ? "windowed"
                                : groups.isPresent()
                                        ? "grouped"
                                        : sources.size() > 1 ? "joined" : where.isEmpty() ? "rows" : "filtered");
    }
}
