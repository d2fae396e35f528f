package dev.stepwise.dsl.expr;

/**
 * A value of the Java type {@code T} that may be null.
 *
 * @param <P> its phase, such as {@link dev.stepwise.dsl.phase.PerRow}
 */
public interface Expr<T, P> extends Sort<P>, Typed {}
