package dev.stepwise.dsl.expr;

import dev.stepwise.core.plan.expr.Expression;

/** What decimals and doubles have in common. A double argument of a decimal means its digits as written: 0.1 is 0.1. */
public abstract class Fractional<T extends Number, P, S, O, N, B> extends Numeric<T, P, S, O, N, B, S, O> {
    Fractional(Expression expression, Kind kind) {
        super(expression, kind);
    }

    abstract T of(double value);

    @Override
    final Number comparable(double value) {
        return of(value);
    }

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

    public final N orElse(double value) {
        return orElse(of(value));
    }

    public final N atLeast(double value) {
        return atLeast(of(value));
    }

    public final N atMost(double value) {
        return atMost(of(value));
    }
}
