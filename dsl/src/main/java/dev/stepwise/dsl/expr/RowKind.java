package dev.stepwise.dsl.expr;

/** A value of the Java type {@code T} that can become a column of a later step. */
public interface RowKind<T, P, R, RO> extends Expr<T, P>, Selectable<P, R, RO> {}
