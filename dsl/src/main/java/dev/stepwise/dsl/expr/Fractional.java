package dev.stepwise.dsl.expr;

import dev.stepwise.core.plan.expr.Expression;

/** What decimals and doubles have in common. A double argument of a decimal means its digits as written: 0.1 is 0.1. */
public abstract class Fractional<T, P, S, O, N, B> extends Numeric<T, P, S, O, N, B, S, O> {
    Fractional(Expression expression) {
        super(expression);
    }

    abstract T of(double value);

    public final S plus(double value) {
        return plus(of(value));
    }

    public final S minus(double value) {
        return minus(of(value));
    }

    public final S times(double value) {
        return times(of(value));
    }

    public final S div(double value) {
        return div(of(value));
    }

    public final B eq(double value) {
        return eq(of(value));
    }

    public final B ne(double value) {
        return ne(of(value));
    }

    public final B lt(double value) {
        return lt(of(value));
    }

    public final B le(double value) {
        return le(of(value));
    }

    public final B gt(double value) {
        return gt(of(value));
    }

    public final B ge(double value) {
        return ge(of(value));
    }

    public final B between(double low, double high) {
        return between(of(low), of(high));
    }

    public final N orElse(double value) {
        return orElse(of(value));
    }
}
