package dev.stepwise.dsl.table;

/** A value for a nullable field that is itself a record with the columns {@code C}. */
public interface MaybeRow<C, F> {}
