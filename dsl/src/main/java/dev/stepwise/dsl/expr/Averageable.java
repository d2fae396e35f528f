package dev.stepwise.dsl.expr;

/** A number. It names the classes of its averages in the order of {@link Twins}. */
public interface Averageable<P, G, GO, T, W, F> extends Typed {}
