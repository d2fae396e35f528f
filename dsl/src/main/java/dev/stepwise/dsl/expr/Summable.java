package dev.stepwise.dsl.expr;

/** A number. It names the classes of its sums in the order of {@link Twins}. */
public interface Summable<P, G, T, W, F> extends Typed {}
