package dev.stepwise.dsl.expr;

/** A {@link RowKind} that is never null. */
public interface RequiredRowKind<T, P, R, RO> extends RowKind<T, P, R, RO>, Required<T, P> {}
