package dev.stepwise.dsl.expr;

import static dev.stepwise.dsl.internal.Internals.expressionOf;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.dsl.internal.CallSite;
import dev.stepwise.dsl.internal.Kinds;
import dev.stepwise.dsl.internal.Operands;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/**
 * The operations of every kind of number. Overflow and division by zero fail the query, in ANSI mode or not; to get null
 * instead, divide by {@code divisor.nullIf(0)}.
 *
 * @param <Q> the class of a quotient, and {@code QO} its nullable twin
 */
public abstract class Numeric<T extends Number, P, S, O, N, B, Q, QO> extends Value<T, Number, P, S, O, N, B> {
    Numeric(Expression expression, Kind kind) {
        super(expression, kind);
    }

    /** A whole number as a value of this kind. */
    abstract T of(long value);

    /** What a double in the source means beside this kind. */
    Number comparable(double value) {
        return value;
    }

    public final S plus(long value) {
        return plus(of(value));
    }

    public final S plus(T value) {
        return derived(with(Scalar.PLUS, Operands.literal(value)));
    }

    public final S plus(Required<T, P> other) {
        return derived(with(Scalar.PLUS, expressionOf(other)));
    }

    public final O plus(Expr<? extends Number, P> other) {
        return derivedOrNull(inOwnKind(Scalar.PLUS, other));
    }

    public final S minus(long value) {
        return minus(of(value));
    }

    public final S minus(T value) {
        return derived(with(Scalar.MINUS, Operands.literal(value)));
    }

    public final S minus(Required<T, P> other) {
        return derived(with(Scalar.MINUS, expressionOf(other)));
    }

    public final O minus(Expr<? extends Number, P> other) {
        return derivedOrNull(inOwnKind(Scalar.MINUS, other));
    }

    public final S times(long value) {
        return times(of(value));
    }

    public final S times(T value) {
        return derived(with(Scalar.TIMES, Operands.literal(value)));
    }

    public final S times(Required<T, P> other) {
        return derived(with(Scalar.TIMES, expressionOf(other)));
    }

    public final O times(Expr<? extends Number, P> other) {
        return derivedOrNull(inOwnKind(Scalar.TIMES, other));
    }

    /** Of integers, the quotient is a double. Of decimals, it has Spark's type and rounding. */
    public final Q div(long value) {
        return div(of(value));
    }

    public final Q div(T value) {
        return derived(with(Scalar.DIVIDE, Operands.literal(value)));
    }

    public final Q div(Required<T, P> other) {
        return derived(with(Scalar.DIVIDE, expressionOf(other)));
    }

    public final QO div(Expr<? extends Number, P> other) {
        return derivedOrNull(inOwnKind(Scalar.DIVIDE, other));
    }

    /** {@code value - this}. */
    public final S subtractFrom(long value) {
        return same(from(value));
    }

    public final S negate() {
        return subtractFrom(0);
    }

    public final S abs() {
        List<Expression> both = Operands.unified(List.of(expression, from(0)));
        return same(Scalar.GREATEST.of(both.get(0).type(), both));
    }

    public final B eq(long value) {
        return eq(of(value));
    }

    public final B ne(long value) {
        return ne(of(value));
    }

    public final B lt(long value) {
        return lt(of(value));
    }

    public final B le(long value) {
        return le(of(value));
    }

    public final B gt(long value) {
        return gt(of(value));
    }

    public final B ge(long value) {
        return ge(of(value));
    }

    public final B eq(double value) {
        return eq(comparable(value));
    }

    public final B ne(double value) {
        return ne(comparable(value));
    }

    public final B lt(double value) {
        return lt(comparable(value));
    }

    public final B le(double value) {
        return le(comparable(value));
    }

    public final B gt(double value) {
        return gt(comparable(value));
    }

    public final B ge(double value) {
        return ge(comparable(value));
    }

    public final B between(long low, long high) {
        return between(of(low), of(high));
    }

    public final B between(double low, double high) {
        return between(comparable(low), comparable(high));
    }

    public final B in(long first, long... more) {
        return in(LongStream.concat(LongStream.of(first), Arrays.stream(more))
                .mapToObj(this::of)
                .toList());
    }

    public final N orElse(long value) {
        return orElse(of(value));
    }

    public final O nullIf(long value) {
        return nullIf(of(value));
    }

    public final N atLeast(long value) {
        return atLeast(of(value));
    }

    public final N atMost(long value) {
        return atMost(of(value));
    }

    final Expression with(Scalar operator, Expression other) {
        return Operands.arithmetic(operator, expression, other);
    }

    /** For an operand whose class does not tell its kind, such as a map's value. */
    private Expression inOwnKind(Scalar operator, Typed other) {
        Expression result = with(operator, expressionOf(other));
        Type own = with(operator, expression).type();
        return Kinds.of(result.type()).equals(Kinds.of(own))
                ? result
                : CallSite.mistake(
                        own,
                        "the operand is a " + expressionOf(other).type()
                                + ", which its class does not show; give it its kind with toDec() or toDbl()");
    }

    private Expression from(long value) {
        return Operands.arithmetic(Scalar.MINUS, Operands.literal(of(value)), expression);
    }
}
