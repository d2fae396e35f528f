package dev.stepwise.dsl.expr;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;

/** The operations of {@link Int} and {@link IntOpt}: byte, short, int and long columns, all computed in 64 bits. */
public abstract class Whole<P, S, B, Q> extends Numeric<Long, P, S, IntOpt<P>, Int<P>, B, Q, DblOpt<P>> {
    Whole(Expression expression) {
        super(expression);
    }

    @Override
    final Long of(long value) {
        return value;
    }

    /** {@code %}, with the sign of this value. */
    public final S remainder(long divisor) {
        return same(with(Scalar.REMAINDER, Expressions.literal(divisor)));
    }

    public final S remainder(Required<Long, P> divisor) {
        return same(with(Scalar.REMAINDER, divisor.expression()));
    }

    public final IntOpt<P> remainder(Expr<Long, P> divisor) {
        return new IntOpt<>(with(Scalar.REMAINDER, divisor.expression()));
    }
}
