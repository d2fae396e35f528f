package dev.stepwise.dsl.table;

/**
 * A value for every field of a row.
 *
 * @param <C> the columns that the next step sees
 * @param <F> the family of steps that may put it out
 */
public interface Projection<C, F> extends MaybeRow<C, F> {}
