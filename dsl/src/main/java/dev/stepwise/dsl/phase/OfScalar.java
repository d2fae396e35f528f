package dev.stepwise.dsl.phase;

/** The phases that the value of a scalar subquery may have. */
public interface OfScalar {}
