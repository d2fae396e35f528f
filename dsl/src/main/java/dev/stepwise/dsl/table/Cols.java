package dev.stepwise.dsl.table;

/**
 * The columns of a row, as a query's lambda sees them. Each is a public field of the generated class.
 *
 * @param <R> the Java class of such a row
 * @param <N> these columns on the side of an outer join that may be absent
 */
public interface Cols<R, N> {}
