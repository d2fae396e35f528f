package dev.stepwise.dsl.expr;

import dev.stepwise.core.plan.expr.Expression;

/** A {@link Case} of numbers, whose branches may be plain whole numbers. */
public final class NumberCase<T, P, S, O> extends Case<T, P, S, O> {
    private final Numeric<T, P, ?, ?, ?, ?, ?, ?> number;

    /** For Stepwise's own use. */
    public NumberCase(Expr<Boolean, P> condition, Numeric<T, P, S, O, ?, ?, ?, ?> value) {
        super(condition, value);
        this.number = value;
    }

    private NumberCase(NumberCase<T, P, ?, ?> before, Expr<Boolean, P> condition, Expression value, boolean required) {
        super(before, condition, value, required);
        this.number = before.number;
    }

    public NumberCase<T, P, S, O> when(Expr<Boolean, P> condition, long value) {
        return when(condition, number.of(value));
    }

    @Override
    public NumberCase<T, P, S, O> when(Expr<Boolean, P> condition, T value) {
        return new NumberCase<>(this, condition, Operands.literal(value), true);
    }

    @Override
    public NumberCase<T, P, S, O> when(Expr<Boolean, P> condition, Required<T, P> value) {
        return new NumberCase<>(this, condition, value.expression(), true);
    }

    @Override
    public NumberCase<T, P, O, O> when(Expr<Boolean, P> condition, Expr<T, P> value) {
        return new NumberCase<>(this, condition, value.expression(), false);
    }

    public S otherwise(long value) {
        return otherwise(number.of(value));
    }
}
