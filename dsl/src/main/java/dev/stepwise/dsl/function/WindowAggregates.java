package dev.stepwise.dsl.function;

import dev.stepwise.core.plan.expr.Aggregation;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Frame;
import dev.stepwise.core.plan.expr.SortKey;
import dev.stepwise.dsl.expr.Averageable;
import dev.stepwise.dsl.expr.Bool;
import dev.stepwise.dsl.expr.Expr;
import dev.stepwise.dsl.expr.Int;
import dev.stepwise.dsl.expr.Kind;
import dev.stepwise.dsl.expr.Required;
import dev.stepwise.dsl.expr.Summable;
import dev.stepwise.dsl.expr.Twins;
import dev.stepwise.dsl.phase.PerRow;
import dev.stepwise.dsl.phase.Windowed;
import java.util.List;

/** The aggregates over a window that includes the current row. In an ordered window they run up to its last peer. */
@SuppressWarnings("TypeParameterUnusedInFormals")
public abstract class WindowAggregates {
    final Over over;

    WindowAggregates(Over over) {
        this.over = over;
    }

    /** The current row's own value, to compute with beside window values: {@code w.current(x).div(w.sum(x))}. */
    public final <W> W current(Twins<PerRow, ?, ?, W, ?> value) {
        return value.twin(value.expression(), value instanceof Required);
    }

    public final Int<Windowed> count() {
        return Kind.INT.typed(over.mark(Calls.count()), true);
    }

    public final Int<Windowed> count(Expr<?, PerRow> value) {
        return Kind.INT.typed(over.mark(Calls.count(value)), true);
    }

    public final <W> W sum(Summable<PerRow, ?, ?, W, ?> value) {
        return value.twin(over.mark(Calls.sum(value)), value instanceof Required);
    }

    public final <W> W avg(Averageable<PerRow, ?, ?, W, ?> value) {
        return Calls.averageKind(value).typed(over.mark(Calls.avg(value)), value instanceof Required);
    }

    public final <W> W min(Twins<PerRow, ?, ?, W, ?> value) {
        return value.twin(over.mark(Calls.same(Aggregation.MIN, value)), value instanceof Required);
    }

    public final <W> W max(Twins<PerRow, ?, ?, W, ?> value) {
        return value.twin(over.mark(Calls.same(Aggregation.MAX, value)), value instanceof Required);
    }

    /** For Stepwise's own use: whether a row is the first of its partition, by the order if there is one. */
    public final Bool<Windowed> isFirst() {
        List<SortKey> any = List.of(new SortKey(Expressions.TRUE, SortKey.Direction.ASCENDING));
        return new OrderedWindow(new Over(over.partition(), over.order().isEmpty() ? any : over.order(), Frame.DEFAULT))
                .rowNumber()
                .eq(1);
    }
}
