package dev.stepwise.dsl.function;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Frame;
import dev.stepwise.core.plan.expr.Ranking;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.dsl.expr.Dbl;
import dev.stepwise.dsl.expr.Int;
import dev.stepwise.dsl.expr.Kind;
import dev.stepwise.dsl.expr.Required;
import dev.stepwise.dsl.expr.Twins;
import dev.stepwise.dsl.phase.PerRow;
import dev.stepwise.dsl.phase.Windowed;

/** A window with an order: ranks, neighbours, running aggregates and frames. */
@SuppressWarnings("TypeParameterUnusedInFormals")
public final class OrderedWindow extends WindowAggregates {
    OrderedWindow(Over over) {
        super(over);
    }

    public Int<Windowed> rowNumber() {
        return ranking(Ranking.ROW_NUMBER);
    }

    public Int<Windowed> rank() {
        return ranking(Ranking.RANK);
    }

    public Int<Windowed> denseRank() {
        return ranking(Ranking.DENSE_RANK);
    }

    public Dbl<Windowed> percentRank() {
        return Kind.DBL.typed(over.mark(Ranking.PERCENT_RANK.of(Type.Atom.DOUBLE)), true);
    }

    /** Which of so many equal buckets the row is in, from 1. */
    public Int<Windowed> ntile(int buckets) {
        return ranking(Ranking.NTILE, Expressions.intLiteral(buckets));
    }

    /** The value in the row before; null in the first. */
    public <F> F lag(Twins<PerRow, ?, ?, ?, F> value) {
        return lag(value, 1);
    }

    public <F> F lag(Twins<PerRow, ?, ?, ?, F> value, int rows) {
        return value.twin(over.mark(Calls.same(Ranking.LAG, value, Expressions.intLiteral(rows))), false);
    }

    /** The value in the row after; null in the last. */
    public <F> F lead(Twins<PerRow, ?, ?, ?, F> value) {
        return lead(value, 1);
    }

    public <F> F lead(Twins<PerRow, ?, ?, ?, F> value, int rows) {
        return value.twin(over.mark(Calls.same(Ranking.LEAD, value, Expressions.intLiteral(rows))), false);
    }

    /** The value in the partition's first row. */
    public <W> W first(Twins<PerRow, ?, ?, W, ?> value) {
        return value.twin(over.mark(Calls.same(Ranking.FIRST_VALUE, value)), value instanceof Required);
    }

    /** {@code ROWS BETWEEN}: negative offsets precede the current row. {@code Long.MIN_VALUE} and {@code MAX_VALUE} are unbounded. */
    public FramedWindow rows(long from, long to) {
        return new FramedWindow(new Over(over.partition(), over.order(), new Frame(Frame.Unit.ROWS, from, to)));
    }

    /** {@code RANGE BETWEEN}: offsets in the one number, or the days, that the window is ordered by. */
    public FramedWindow range(long from, long to) {
        return new FramedWindow(new Over(over.partition(), over.order(), new Frame(Frame.Unit.RANGE, from, to)));
    }

    private Int<Windowed> ranking(Ranking function, Expression... arguments) {
        return Kind.INT.typed(over.mark(function.of(Type.Atom.INT, arguments)), true);
    }
}
