package dev.stepwise.dsl.phase;

/** Computed from one row: a column, a literal, or a function of those. */
public interface PerRow extends In<Select>, OfScalar {}
