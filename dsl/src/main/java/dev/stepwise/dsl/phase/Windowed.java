package dev.stepwise.dsl.phase;

/** Computed over a window. It may stand in {@code select} and {@code qualify}. */
public interface Windowed extends In<Select> {}
