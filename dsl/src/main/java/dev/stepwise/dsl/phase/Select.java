package dev.stepwise.dsl.phase;

/** The family of {@code select}, which puts out values of a row or of its window. */
public interface Select {}
