package dev.stepwise.testkit;

import static com.google.common.base.Preconditions.checkArgument;
import static dev.stepwise.dsl.internal.Internals.expressionOf;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.dsl.Assumption;
import dev.stepwise.dsl.expr.Typed;
import dev.stepwise.dsl.internal.Columns;
import dev.stepwise.dsl.internal.Internals;
import dev.stepwise.dsl.internal.Origin;
import dev.stepwise.dsl.table.TableType;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/**
 * A table as the planner is to see it, for {@code stepwise.assuming(...)}. Filters keep the share of rows, and text the width,
 * that they have in the real data. The query still runs on the real rows. Immutable.
 */
public final class Pretend<C> extends Assumption {
    private final TableType<?, C> table;
    private final long rows;
    private final Map<String, Long> distinct;
    private final Map<String, Double> hot;

    private Pretend(TableType<?, C> table, long rows, Map<String, Long> distinct, Map<String, Double> hot) {
        super(new PretendedTable(table, rows, distinct, hot));
        this.table = table;
        this.rows = rows;
        this.distinct = Map.copyOf(distinct);
        this.hot = Map.copyOf(hot);
    }

    public static <C> Pretend<C> rows(TableType<?, C> table, long rows) {
        checkArgument(rows > 0, "a pretended table needs rows");
        return new Pretend<>(table, rows, Map.of(), Map.of());
    }

    /** One value of the column is in this share of the rows. */
    public Pretend<C> hotKey(Function<C, ? extends Typed> column, double share) {
        checkArgument(share > 0 && share <= 1, "a share is above 0 and at most 1");
        return new Pretend<>(table, rows, distinct, with(hot, column, share));
    }

    public Pretend<C> distinct(Function<C, ? extends Typed> column, long values) {
        checkArgument(values > 0, "a column needs values");
        return new Pretend<>(table, rows, with(distinct, column, values), hot);
    }

    @SuppressWarnings("unchecked")
    private <V> Map<String, V> with(Map<String, V> facts, Function<C, ? extends Typed> column, V value) {
        Origin origin = Internals.originOf(table);
        Columns all = new Columns(origin.shape(), Expressions.refs(origin.plan().output()), false);
        Expression chosen = expressionOf(column.apply((C) origin.shape().present(all)));
        checkArgument(chosen instanceof Expression.Ref, "name one of the table's columns, as in o -> o.customerId");
        Map<String, V> more = new HashMap<>(facts);
        more.put(((Expression.Ref) chosen).slot().name(), value);
        return more;
    }
}
