package dev.stepwise.dsl.phase;

/** A key or an aggregate of a group, which is never empty. It may stand in {@code aggregate}. */
public interface Grouped extends In<Grouped> {}
