package dev.stepwise.dsl.expr;

/**
 * A number that may be null, as the second operand of arithmetic. It names the classes of the results, each within {@link Is}.
 *
 * @param <I> of a whole number plus, minus or times this
 * @param <Q> of a whole number divided by this
 * @param <D> of any arithmetic of a decimal with this
 */
public interface NullableNumber<T extends Number, P, I, Q, D> extends Expr<T, P> {}
