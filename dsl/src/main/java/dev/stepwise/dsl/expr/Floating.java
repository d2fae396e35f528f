package dev.stepwise.dsl.expr;

import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.dsl.internal.Operands;
import java.util.List;

/** The operations of {@link Dbl} and {@link DblOpt}: float and double columns, computed as doubles. */
public abstract class Floating<P, S, B> extends Fractional<Double, P, S, DblOpt<P>, Dbl<P>, B> {
    Floating(Expression expression) {
        super(expression, Kind.DBL);
    }

    @Override
    final Double of(long value) {
        return (double) value;
    }

    @Override
    final Double of(double value) {
        return value;
    }

    /** Half up, to {@code scale} fraction digits. */
    public final S round(int scale) {
        return same(function(Scalar.ROUND, Expressions.intLiteral(scale)));
    }

    public final S floor() {
        return whole(Scalar.GT, Scalar.MINUS);
    }

    public final S ceil() {
        return whole(Scalar.LT, Scalar.PLUS);
    }

    /** NaN for a negative value. */
    public final S sqrt() {
        return same(function(Scalar.SQRT));
    }

    public final S exp() {
        return same(function(Scalar.EXP));
    }

    /** The natural logarithm; null unless the value is positive. */
    public final DblOpt<P> ln() {
        return new DblOpt<>(function(Scalar.LN));
    }

    /** False for null. */
    public final Bool<P> isNaN() {
        return new Bool<>(call(Scalar.IS_NAN, Type.Atom.BOOLEAN));
    }

    final Expression powerOf(Expression exponent) {
        return function(Scalar.POWER, Operands.widened(exponent, Type.Atom.DOUBLE));
    }

    /** Spark's own floor and ceil give a long, and so lose NaN and large values. */
    private S whole(Scalar overshoots, Scalar correction) {
        Expression nearest = function(Scalar.RINT);
        return same(Expressions.choose(
                Expressions.test(overshoots, nearest, expression),
                Operands.arithmetic(correction, nearest, Operands.literal(1.0)),
                nearest));
    }

    private Expression function(Scalar function, Expression... more) {
        return function.of(
                Type.Atom.DOUBLE, Plans.concat(List.of(Operands.widened(expression, Type.Atom.DOUBLE)), List.of(more)));
    }
}
