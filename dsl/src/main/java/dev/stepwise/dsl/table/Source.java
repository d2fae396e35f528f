package dev.stepwise.dsl.table;

/** Rows that a query can start from or join: a table, a binding, a cache or another query. Only Stepwise implements it. */
public interface Source<C> {}
