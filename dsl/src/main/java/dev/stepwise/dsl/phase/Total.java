package dev.stepwise.dsl.phase;

/** An aggregate of all rows, of which there may be none. It may stand in {@code total} and {@code scalar}. */
public interface Total extends In<Total>, OfScalar {}
