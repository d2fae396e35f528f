package dev.stepwise.core.plan.expr;

/** An aggregation or a ranking, with the frame that it has in its window. */
public record WindowCall(Expression function, Frame frame) {
    /** {@code usual} is the frame of the call's step. */
    public static WindowCall of(Expression call, Frame usual) {
        return call instanceof Expression.Apply apply && apply.operator() instanceof Operator.Framed framed
                ? new WindowCall(call.argument(0), framed.frame())
                : new WindowCall(call, usual);
    }

    /** As a call of a step that has the usual frame. */
    public Expression in(Frame usual) {
        return frame.equals(usual) ? function : new Operator.Framed(frame).of(function.type(), function);
    }

    /** Whether its arguments can be computed for every row without a new failure: they are anyway, or they cannot fail. */
    public boolean mayReadAnyRow() {
        return frame.reachesAll() || function.arguments().stream().noneMatch(Expression::canFail);
    }

    /** Whether rows that tie in the window's order get the same value, whichever of them comes first. */
    public boolean ignoresTies() {
        return function.is(Ranking.class)
                ? function.is(Ranking.RANK) || function.is(Ranking.DENSE_RANK) || function.is(Ranking.PERCENT_RANK)
                : frame.unit() != Frame.Unit.ROWS && !Aggregation.picksARow(function);
    }
}
