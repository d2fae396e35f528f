package dev.stepwise.dsl.expr;

/** Tells javac that no class is both {@link Required} and nullable. See {@link Computed}. */
public interface Nullness<B> {}
