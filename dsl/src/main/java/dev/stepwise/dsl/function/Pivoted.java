package dev.stepwise.dsl.function;

import dev.stepwise.core.QueryException;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.dsl.internal.CallSite;
import dev.stepwise.dsl.internal.Cell;
import dev.stepwise.dsl.internal.Codegen;
import dev.stepwise.dsl.internal.Columns;
import dev.stepwise.dsl.internal.FlatShape;
import dev.stepwise.dsl.internal.Selection;
import dev.stepwise.dsl.internal.TupleShape;
import dev.stepwise.dsl.table.Cols;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;

/**
 * The columns of a {@code pivot}. Such a row is collected as a list.
 *
 * @param <C> the columns before the pivoted ones, and {@code CN} their nullable twin
 * @param <V> the class of a pivoted column, and {@code VN} its nullable twin
 */
public final class Pivoted<K, C, CN, V, VN> extends Codegen.ColumnsBase
        implements Cols<List<Object>, Pivoted<K, CN, CN, VN, VN>> {
    public final C keys;
    private final List<K> values;
    private final List<Object> cells;

    @SuppressWarnings("unchecked")
    private Pivoted(Columns columns, List<K> values, List<Object> parts) {
        super(columns);
        this.keys = (C) parts.get(0);
        this.values = values;
        this.cells = parts.subList(1, parts.size());
    }

    static <K> Selection of(Selection keys, List<K> given, Function<K, Cell> cell) {
        if (given.stream().anyMatch(Objects::isNull)) {
            throw new QueryException(
                    CallSite.here() + ": null is no value to pivot on; replace it in the column with orElse(...)");
        }
        List<K> values = List.copyOf(given);
        if (values.stream()
                        .map(value -> value.toString().toLowerCase(Locale.ROOT))
                        .distinct()
                        .count()
                < values.size()) {
            throw new QueryException(CallSite.here()
                    + ": the pivot's values become the names of columns, so they must differ in more than letter case");
        }
        List<Selection> parts = Plans.concat(
                List.of(keys),
                values.stream()
                        .map(value -> TupleShape.single(value.toString(), cell.apply(value)))
                        .toList());
        return new Selection(
                FlatShape.of(
                        parts.stream()
                                .map(part -> new FlatShape.Part(part.shape(), false))
                                .toList(),
                        (columns, rows) -> new Pivoted<>(columns, values, rows)),
                parts.stream().flatMap(part -> part.values().stream()).toList(),
                keys.having(),
                keys.groupingSets());
    }

    /**
     * The column of one value.
     *
     * @throws QueryException if the pivot does not list the value
     */
    @SuppressWarnings("unchecked")
    public V get(K value) {
        if (!values.contains(value)) {
            throw new QueryException(
                    CallSite.here() + ": the pivot has no column for '" + value + "'; add it to the list of values");
        }
        return (V) cells.get(values.indexOf(value));
    }
}
