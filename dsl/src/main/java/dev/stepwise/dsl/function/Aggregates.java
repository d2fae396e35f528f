package dev.stepwise.dsl.function;

import dev.stepwise.core.plan.expr.Aggregation;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Frame;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.dsl.expr.Averageable;
import dev.stepwise.dsl.expr.Bool;
import dev.stepwise.dsl.expr.DblOpt;
import dev.stepwise.dsl.expr.Expr;
import dev.stepwise.dsl.expr.GroupKey;
import dev.stepwise.dsl.expr.Int;
import dev.stepwise.dsl.expr.Kind;
import dev.stepwise.dsl.expr.Lst;
import dev.stepwise.dsl.expr.Operands;
import dev.stepwise.dsl.expr.Required;
import dev.stepwise.dsl.expr.RequiredRowKind;
import dev.stepwise.dsl.expr.RowKind;
import dev.stepwise.dsl.expr.Summable;
import dev.stepwise.dsl.expr.Twins;
import dev.stepwise.dsl.expr.Typed;
import dev.stepwise.dsl.phase.Grouped;
import dev.stepwise.dsl.phase.PerRow;
import dev.stepwise.dsl.phase.Select;
import dev.stepwise.dsl.table.Cols;
import dev.stepwise.dsl.table.Kinds;
import dev.stepwise.dsl.table.Projection;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;

/** The keys and aggregates of {@code aggregate}, and the entries to totals and windows. All aggregates ignore nulls. */
@SuppressWarnings("TypeParameterUnusedInFormals")
public abstract class Aggregates extends Scalars {
    /** The aggregates of {@code total} and {@code scalar}: {@code ALL.sum(o.total)}. */
    public static final Totals ALL = new Totals();

    Aggregates() {}

    /** Groups by the value, and puts it out. */
    public static <T, R, RO> GroupKey.NonNull<T, R, RO> key(RequiredRowKind<T, PerRow, R, RO> value) {
        return new GroupKey.NonNull<>(value);
    }

    public static <T, RO> GroupKey.Opt<T, RO> key(RowKind<T, PerRow, ?, RO> value) {
        return new GroupKey.Opt<>(Operator.Grouping.KEY, value);
    }

    /** A key of {@code ROLLUP}, in the order of the fields. It is null in the rows that total over it. */
    public static <T, RO> GroupKey.Opt<T, RO> rollup(RowKind<T, PerRow, ?, RO> value) {
        return new GroupKey.Opt<>(Operator.Grouping.ROLLUP, value);
    }

    /** A key of {@code CUBE}. It is null in the rows that total over it. */
    public static <T, RO> GroupKey.Opt<T, RO> cube(RowKind<T, PerRow, ?, RO> value) {
        return new GroupKey.Opt<>(Operator.Grouping.CUBE, value);
    }

    /** {@code GROUPING(key) = 1}: whether this row totals over a key of the rollup or cube. */
    public static Bool<Grouped> isTotalOver(Expr<?, PerRow> key) {
        return Kind.BOOL.typed(
                Operands.compare(
                        Scalar.EQ,
                        List.of(Aggregation.GROUPING.of(Type.Atom.BYTE, key.expression()), Expressions.literal(1))),
                true);
    }

    /** Of rows. */
    public static Int<Grouped> count() {
        return Kind.INT.typed(Calls.count(), true);
    }

    /** Of values that are not null. */
    public static Int<Grouped> count(Expr<?, PerRow> value) {
        return Kind.INT.typed(Calls.count(value), true);
    }

    public static Int<Grouped> countIf(Expr<Boolean, PerRow> condition) {
        return Kind.INT.typed(Calls.countIf(condition), true);
    }

    public static Int<Grouped> countDistinct(Expr<?, PerRow> value) {
        return Kind.INT.typed(Calls.counting(Aggregation.COUNT_DISTINCT, value), true);
    }

    /** Within about 5%. */
    public static Int<Grouped> approxCountDistinct(Expr<?, PerRow> value) {
        return Kind.INT.typed(Calls.counting(Aggregation.APPROX_COUNT_DISTINCT, value), true);
    }

    public static <G> G sum(Summable<PerRow, G, ?, ?, ?> value) {
        return value.twin(Calls.sum(value), value instanceof Required);
    }

    /** Of integers, a double. Of decimals, four more fraction digits, as in Spark. */
    public static <G> G avg(Averageable<PerRow, G, ?, ?, ?> value) {
        return Calls.averageKind(value).typed(Calls.avg(value), value instanceof Required);
    }

    /** Rounded once, half up, to {@code scale} fraction digits. */
    public static <G, D extends Expr<BigDecimal, PerRow> & Summable<PerRow, G, ?, ?, ?>> G avg(D value, int scale) {
        return Kind.DEC.typed(Calls.avg(value, scale), value instanceof Required);
    }

    public static <G> G min(Twins<PerRow, G, ?, ?, ?> value) {
        return value.twin(Calls.same(Aggregation.MIN, value), value instanceof Required);
    }

    public static <G> G max(Twins<PerRow, G, ?, ?, ?> value) {
        return value.twin(Calls.same(Aggregation.MAX, value), value instanceof Required);
    }

    /** Of a sample; null for fewer than two values. */
    public static DblOpt<Grouped> stddev(Summable<PerRow, ?, ?, ?, ?> value) {
        return Kind.DBL.typed(Calls.stddev(value), false);
    }

    /** Exact and interpolated; 0.5 gives the median. It holds a group's distinct values in memory. */
    public static DblOpt<Grouped> percentile(Summable<PerRow, ?, ?, ?, ?> value, double fraction) {
        return Kind.DBL.typed(Calls.percentile(Aggregation.PERCENTILE, value, fraction), false);
    }

    public static DblOpt<Grouped> approxPercentile(Summable<PerRow, ?, ?, ?, ?> value, double fraction) {
        return Kind.DBL.typed(Calls.percentile(Aggregation.APPROX_PERCENTILE, value, fraction), false);
    }

    /** In no particular order; follow it with {@code sorted()}. */
    public static <T, R> Lst<T, R, Grouped> collectList(RowKind<T, PerRow, R, ?> value) {
        return Kind.listOf(value.rowKind(), value instanceof Required)
                .typed(Calls.collect(Aggregation.COLLECT_LIST, value.expression()), true);
    }

    /** Of records. */
    public static <R, C extends Cols<R, ?>> Lst<R, C, Grouped> collectList(Projection<C, Select> row) {
        Expression struct = row.struct();
        return Kind.listOf(Kinds.of(struct.type()), true).typed(Calls.collect(Aggregation.COLLECT_LIST, struct), true);
    }

    public static <T, R> Lst<T, R, Grouped> collectSet(RowKind<T, PerRow, R, ?> value) {
        return Kind.listOf(value.rowKind(), value instanceof Required)
                .typed(Calls.collect(Aggregation.COLLECT_SET, value.expression()), true);
    }

    /** {@code OVER (PARTITION BY ...)}. Without keys, all rows form one partition, and one task computes it. */
    @SafeVarargs
    @SuppressWarnings("varargs")
    public static UnorderedWindow partitionBy(Expr<?, PerRow>... keys) {
        return new UnorderedWindow(
                new Over(Arrays.stream(keys).map(Typed::expression).toList(), List.of(), Frame.DEFAULT));
    }
}
