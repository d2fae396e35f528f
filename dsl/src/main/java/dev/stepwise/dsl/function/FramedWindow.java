package dev.stepwise.dsl.function;

import dev.stepwise.core.plan.expr.Aggregation;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.plan.expr.Ranking;
import dev.stepwise.dsl.expr.Averageable;
import dev.stepwise.dsl.expr.Expr;
import dev.stepwise.dsl.expr.Int;
import dev.stepwise.dsl.expr.Kind;
import dev.stepwise.dsl.expr.Summable;
import dev.stepwise.dsl.expr.Twins;
import dev.stepwise.dsl.expr.Typed;
import dev.stepwise.dsl.phase.PerRow;
import dev.stepwise.dsl.phase.Windowed;

/** The aggregates over a frame. It may be empty, so all but counts are nullable. */
@SuppressWarnings("TypeParameterUnusedInFormals")
public final class FramedWindow {
    private final Over over;

    FramedWindow(Over over) {
        this.over = over;
    }

    public Int<Windowed> count() {
        return Kind.INT.typed(over.mark(Calls.count()), true);
    }

    public Int<Windowed> count(Expr<?, PerRow> value) {
        return Kind.INT.typed(over.mark(Calls.count(value)), true);
    }

    public <F> F sum(Summable<PerRow, ?, ?, ?, F> value) {
        return value.twin(over.mark(Calls.sum(value)), false);
    }

    public <F> F avg(Averageable<PerRow, ?, ?, ?, F> value) {
        return Calls.averageKind(value).typed(over.mark(Calls.avg(value)), false);
    }

    public <F> F min(Twins<PerRow, ?, ?, ?, F> value) {
        return of(Aggregation.MIN, value);
    }

    public <F> F max(Twins<PerRow, ?, ?, ?, F> value) {
        return of(Aggregation.MAX, value);
    }

    public <F> F first(Twins<PerRow, ?, ?, ?, F> value) {
        return of(Ranking.FIRST_VALUE, value);
    }

    public <F> F last(Twins<PerRow, ?, ?, ?, F> value) {
        return of(Ranking.LAST_VALUE, value);
    }

    private <F> F of(Operator function, Typed value) {
        return value.twin(over.mark(Calls.same(function, value)), false);
    }
}
