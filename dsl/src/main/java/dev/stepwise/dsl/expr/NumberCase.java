package dev.stepwise.dsl.expr;

import static dev.stepwise.dsl.internal.Internals.expressionOf;

import dev.stepwise.core.Internal;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.type.Type.Atom;
import dev.stepwise.dsl.internal.CallSite;
import dev.stepwise.dsl.internal.Operands;

/** A {@link Case} of numbers, whose branches may be plain Java numbers. */
public final class NumberCase<T extends Number, P, S, O> extends Case<T, P, S, O> {
    private final Numeric<T, P, ?, ?, ?, ?, ?, ?> number;

    /** @hidden */
    @Internal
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
        return new NumberCase<>(this, condition, expressionOf(value), true);
    }

    @Override
    public NumberCase<T, P, O, O> when(Expr<Boolean, P> condition, Expr<T, P> value) {
        return new NumberCase<>(this, condition, expressionOf(value), false);
    }

    /** A mistake if the branches are whole numbers. */
    public NumberCase<T, P, S, O> when(Expr<Boolean, P> condition, double value) {
        return new NumberCase<>(this, condition, fraction(value), true);
    }

    public S otherwise(double value) {
        return otherwise(number.kind.<Required<T, P>>typed(fraction(value), true));
    }

    private Expression fraction(double value) {
        return number instanceof Fractional
                ? Operands.literal(number.comparable(value))
                : CallSite.mistake(
                        Atom.LONG,
                        "the first branch is a whole number, so " + value
                                + " cannot follow; write it as 1.0, or convert it");
    }

    public S otherwise(long value) {
        return otherwise(number.of(value));
    }
}
