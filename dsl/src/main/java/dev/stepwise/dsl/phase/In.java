package dev.stepwise.dsl.phase;

/** The phase of an expression that a step of the family {@code F} may put out. */
public interface In<F> {}
