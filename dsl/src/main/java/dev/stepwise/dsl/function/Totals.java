package dev.stepwise.dsl.function;

import dev.stepwise.core.plan.expr.Aggregation;
import dev.stepwise.dsl.expr.Averageable;
import dev.stepwise.dsl.expr.DblOpt;
import dev.stepwise.dsl.expr.DecOpt;
import dev.stepwise.dsl.expr.Expr;
import dev.stepwise.dsl.expr.Int;
import dev.stepwise.dsl.expr.Kind;
import dev.stepwise.dsl.expr.Lst;
import dev.stepwise.dsl.expr.Required;
import dev.stepwise.dsl.expr.RowKind;
import dev.stepwise.dsl.expr.Summable;
import dev.stepwise.dsl.expr.Twins;
import dev.stepwise.dsl.phase.PerRow;
import dev.stepwise.dsl.phase.Total;
import java.math.BigDecimal;

/** The aggregates over all rows. There may be none, so all but counts and lists are nullable. See {@link Aggregates}. */
@SuppressWarnings("TypeParameterUnusedInFormals")
public final class Totals {
    Totals() {}

    public Int<Total> count() {
        return Kind.INT.typed(Calls.count(), true);
    }

    public Int<Total> count(Expr<?, PerRow> value) {
        return Kind.INT.typed(Calls.count(value), true);
    }

    public Int<Total> countIf(Expr<Boolean, PerRow> condition) {
        return Kind.INT.typed(Calls.countIf(condition), true);
    }

    public Int<Total> countDistinct(Expr<?, PerRow> value) {
        return Kind.INT.typed(Calls.counting(Aggregation.COUNT_DISTINCT, value), true);
    }

    public Int<Total> approxCountDistinct(Expr<?, PerRow> value) {
        return Kind.INT.typed(Calls.counting(Aggregation.APPROX_COUNT_DISTINCT, value), true);
    }

    public <X> X sum(Summable<PerRow, ?, X, ?, ?> value) {
        return value.twin(Calls.sum(value), false);
    }

    public <X> X avg(Averageable<PerRow, ?, X, ?, ?> value) {
        return Calls.averageKind(value).typed(Calls.avg(value), false);
    }

    public DecOpt<Total> avg(Expr<BigDecimal, PerRow> value, int scale) {
        return Kind.DEC.typed(Calls.avg(value, scale), false);
    }

    public <X> X min(Twins<PerRow, ?, X, ?, ?> value) {
        return value.twin(Calls.same(Aggregation.MIN, value), false);
    }

    public <X> X max(Twins<PerRow, ?, X, ?, ?> value) {
        return value.twin(Calls.same(Aggregation.MAX, value), false);
    }

    public DblOpt<Total> stddev(Summable<PerRow, ?, ?, ?, ?> value) {
        return Kind.DBL.typed(Calls.stddev(value), false);
    }

    public DblOpt<Total> percentile(Summable<PerRow, ?, ?, ?, ?> value, double fraction) {
        return Kind.DBL.typed(Calls.percentile(Aggregation.PERCENTILE, value, fraction), false);
    }

    public DblOpt<Total> approxPercentile(Summable<PerRow, ?, ?, ?, ?> value, double fraction) {
        return Kind.DBL.typed(Calls.percentile(Aggregation.APPROX_PERCENTILE, value, fraction), false);
    }

    public <T, R> Lst<T, R, Total> collectList(RowKind<T, PerRow, R, ?> value) {
        return Kind.listOf(value.rowKind(), value instanceof Required)
                .typed(Calls.collect(Aggregation.COLLECT_LIST, value.expression()), true);
    }

    public <T, R> Lst<T, R, Total> collectSet(RowKind<T, PerRow, R, ?> value) {
        return Kind.listOf(value.rowKind(), value instanceof Required)
                .typed(Calls.collect(Aggregation.COLLECT_SET, value.expression()), true);
    }
}
