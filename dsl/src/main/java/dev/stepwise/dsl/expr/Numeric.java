package dev.stepwise.dsl.expr;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.type.Type;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/**
 * The operations of every kind of number. Overflow and division by zero fail the query, in ANSI mode or not; to get null
 * instead, divide by {@code divisor.nullIf(0)}.
 *
 * @param <Q> the class of a quotient, and {@code QO} its nullable twin
 */
public abstract class Numeric<T, P, S, O, N, B, Q, QO> extends Value<T, P, S, O, N, B> {
    Numeric(Expression expression) {
        super(expression);
    }

    /** A whole number as a value of this kind. */
    abstract T of(long value);

    public final S plus(long value) {
        return plus(of(value));
    }

    public final S plus(T value) {
        return same(with(Scalar.PLUS, Operands.literal(value)));
    }

    public final S plus(Required<T, P> other) {
        return same(with(Scalar.PLUS, other.expression()));
    }

    public final O plus(Expr<T, P> other) {
        return twin(with(Scalar.PLUS, other.expression()), false);
    }

    public final S minus(long value) {
        return minus(of(value));
    }

    public final S minus(T value) {
        return same(with(Scalar.MINUS, Operands.literal(value)));
    }

    public final S minus(Required<T, P> other) {
        return same(with(Scalar.MINUS, other.expression()));
    }

    public final O minus(Expr<T, P> other) {
        return twin(with(Scalar.MINUS, other.expression()), false);
    }

    /** {@code value - this}. */
    public final S subtractFrom(long value) {
        return same(from(value));
    }

    public final S times(long value) {
        return times(of(value));
    }

    public final S times(T value) {
        return same(with(Scalar.TIMES, Operands.literal(value)));
    }

    public final S times(Required<T, P> other) {
        return same(with(Scalar.TIMES, other.expression()));
    }

    public final O times(Expr<T, P> other) {
        return twin(with(Scalar.TIMES, other.expression()), false);
    }

    /** Of integers, the quotient is a double. Of decimals, it has Spark's type and rounding. */
    public final Q div(long value) {
        return div(of(value));
    }

    public final Q div(T value) {
        return as(quotientKind(), with(Scalar.DIVIDE, Operands.literal(value)));
    }

    public final Q div(Required<T, P> other) {
        return as(quotientKind(), with(Scalar.DIVIDE, other.expression()));
    }

    public final QO div(Expr<T, P> other) {
        return quotientKind().typed(with(Scalar.DIVIDE, other.expression()), false);
    }

    public final S negate() {
        return subtractFrom(0);
    }

    public final S abs() {
        List<Expression> both = Operands.unified(List.of(expression(), from(0)));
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

    public final B between(long low, long high) {
        return between(of(low), of(high));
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

    final Expression with(Scalar operator, Expression other) {
        return Operands.arithmetic(operator, expression(), other);
    }

    private Expression from(long value) {
        return Operands.arithmetic(Scalar.MINUS, Operands.literal(of(value)), expression());
    }

    private Kind quotientKind() {
        return expression().type() instanceof Type.Decimal ? Kind.DEC : Kind.DBL;
    }
}
