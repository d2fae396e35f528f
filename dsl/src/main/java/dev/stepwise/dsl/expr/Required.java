package dev.stepwise.dsl.expr;

/** A value that is never null. */
public interface Required<T, P> extends Expr<T, P>, Nullness<Bool<P>> {}
