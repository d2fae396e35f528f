package dev.stepwise.dsl.expr;

/** A number. It names the classes of its sums in the order of {@link Twins}. */
public interface Summable<P, G, GO, T, W, F> extends Typed {}
