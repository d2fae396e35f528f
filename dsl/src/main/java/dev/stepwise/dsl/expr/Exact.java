package dev.stepwise.dsl.expr;

import static com.google.common.base.Preconditions.checkArgument;
import static dev.stepwise.dsl.internal.Internals.expressionOf;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.type.NumberTypes;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.dsl.internal.CallSite;
import dev.stepwise.dsl.internal.Operands;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.stream.DoubleStream;

/** The operations of {@link Dec} and {@link DecOpt}. Sums, differences and products are exact or fail the query. */
public abstract class Exact<P, S, B> extends Fractional<BigDecimal, P, S, DecOpt<P>, Dec<P>, B> {
    Exact(Expression expression) {
        super(expression, Kind.DEC);
    }

    @Override
    final BigDecimal of(long value) {
        return BigDecimal.valueOf(value);
    }

    @Override
    final BigDecimal of(double value) {
        checkArgument(Double.isFinite(value), "a decimal cannot be NaN or infinite; compute with toDbl()");
        return BigDecimal.valueOf(value);
    }

    public final B in(double first, double... more) {
        return in(DoubleStream.concat(DoubleStream.of(first), Arrays.stream(more))
                .mapToObj(this::of)
                .toList());
    }

    /** The quotient, rounded half up to {@code scale} fraction digits. */
    public final S div(long divisor, int scale) {
        return same(Operands.quotient(expression, Operands.literal(of(divisor)), scale));
    }

    public final S div(Required<? extends Number, P> divisor, int scale) {
        return same(Operands.quotient(expression, expressionOf(divisor), scale));
    }

    public final DecOpt<P> div(Expr<? extends Number, P> divisor, int scale) {
        return new DecOpt<>(Operands.quotient(expression, expressionOf(divisor), scale));
    }

    /** Half up, to at most {@code scale} fraction digits, which cannot be negative. */
    public final S round(int scale) {
        return same(
                scale < 0
                        ? CallSite.mistake(expression.type(), "a scale cannot be negative")
                        : shortened(Scalar.ROUND, scale, Expressions.intLiteral(scale)));
    }

    public final S floor() {
        return same(shortened(Scalar.FLOOR, 0));
    }

    public final S ceil() {
        return same(shortened(Scalar.CEIL, 0));
    }

    private Expression shortened(Scalar function, int scale, Expression... more) {
        Type.Decimal type = NumberTypes.asDecimal(expression.type());
        return scale >= type.scale()
                ? expression
                : call(function, new Type.Decimal(type.integerDigits() + 1 + scale, scale), more);
    }
}
