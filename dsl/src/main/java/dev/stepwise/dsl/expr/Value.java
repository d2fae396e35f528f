package dev.stepwise.dsl.expr;

import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.expr.SortKey;
import dev.stepwise.core.plan.type.Type;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;

/**
 * What every kind of expression can do. A comparison with a value that may be null may be null, as in SQL.
 *
 * @param <S> this class
 * @param <O> its nullable twin
 * @param <N> its non-null twin
 * @param <B> {@code Bool} if this is never null, else {@code BoolOpt}
 */
@SuppressWarnings("TypeParameterUnusedInFormals")
public abstract class Value<T, P, S, O, N, B> implements Expr<T, P> {
    private final Expression expression;

    Value(Expression expression) {
        this.expression = expression;
    }

    @Override
    public final Expression expression() {
        return expression;
    }

    @Override
    public final List<SortKey> sortKeys() {
        return List.of(new SortKey(expression, SortKey.Direction.ASCENDING));
    }

    /** Descending, with nulls last. */
    public final Sort<P> desc() {
        return () -> List.of(new SortKey(expression, SortKey.Direction.DESCENDING));
    }

    public final B eq(T value) {
        return compared(Scalar.EQ, Operands.literal(value));
    }

    public final B eq(Required<T, P> other) {
        return compared(Scalar.EQ, other.expression());
    }

    public final BoolOpt<P> eq(Expr<T, P> other) {
        return comparedOrNull(Scalar.EQ, other);
    }

    public final B ne(T value) {
        return unequal(Operands.literal(value));
    }

    public final B ne(Required<T, P> other) {
        return unequal(other.expression());
    }

    public final BoolOpt<P> ne(Expr<T, P> other) {
        return eq(other).not();
    }

    public final B lt(T value) {
        return compared(Scalar.LT, Operands.literal(value));
    }

    public final B lt(Required<T, P> other) {
        return compared(Scalar.LT, other.expression());
    }

    public final BoolOpt<P> lt(Expr<T, P> other) {
        return comparedOrNull(Scalar.LT, other);
    }

    public final B le(T value) {
        return compared(Scalar.LE, Operands.literal(value));
    }

    public final B le(Required<T, P> other) {
        return compared(Scalar.LE, other.expression());
    }

    public final BoolOpt<P> le(Expr<T, P> other) {
        return comparedOrNull(Scalar.LE, other);
    }

    public final B gt(T value) {
        return compared(Scalar.GT, Operands.literal(value));
    }

    public final B gt(Required<T, P> other) {
        return compared(Scalar.GT, other.expression());
    }

    public final BoolOpt<P> gt(Expr<T, P> other) {
        return comparedOrNull(Scalar.GT, other);
    }

    public final B ge(T value) {
        return compared(Scalar.GE, Operands.literal(value));
    }

    public final B ge(Required<T, P> other) {
        return compared(Scalar.GE, other.expression());
    }

    public final BoolOpt<P> ge(Expr<T, P> other) {
        return comparedOrNull(Scalar.GE, other);
    }

    /** {@code <=>}: two nulls are equal. It serves as a join key too. */
    public final Bool<P> eqNullSafe(Expr<T, P> other) {
        return new Bool<>(comparison(Scalar.EQ_NULL_SAFE, other.expression()));
    }

    /** Both ends are included. */
    public final B between(T low, T high) {
        return as(
                Kind.BOOL,
                Expressions.test(
                        Scalar.AND,
                        comparison(Scalar.GE, Operands.literal(low)),
                        comparison(Scalar.LE, Operands.literal(high))));
    }

    public final BoolOpt<P> between(Expr<T, P> low, Expr<T, P> high) {
        return ge(low).and(le(high));
    }

    @SafeVarargs
    @SuppressWarnings("varargs")
    public final B in(T... values) {
        return in(Arrays.asList(values));
    }

    /** False for every row if there are no values. */
    public final B in(Collection<? extends T> values) {
        return as(
                Kind.BOOL,
                values.isEmpty()
                        ? Operands.literal(false)
                        : Operands.compare(
                                Scalar.IN,
                                Plans.concat(
                                        List.of(expression),
                                        values.stream().map(Operands::literal).toList())));
    }

    /** {@code IN (SELECT ...)}, with SQL's treatment of nulls on either side. */
    public final BoolOpt<P> in(ValueSet<T, P> subquery) {
        return new BoolOpt<>(subquery.contains(this));
    }

    public final Bool<P> isNull() {
        return new Bool<>(Expressions.test(Scalar.IS_NULL, expression));
    }

    public final Bool<P> isNotNull() {
        return new Bool<>(Expressions.test(Scalar.IS_NOT_NULL, expression));
    }

    /** {@code COALESCE}. */
    public final N orElse(T value) {
        return twin(either(Scalar.COALESCE, Operands.literal(value)), true);
    }

    public final N orElse(Required<T, P> other) {
        return twin(either(Scalar.COALESCE, other.expression()), true);
    }

    public final S orElse(Expr<T, P> other) {
        return same(either(Scalar.COALESCE, other.expression()));
    }

    /** This value as a non-null one; a null fails the query, naming the caller's line. */
    public final N orFail() {
        return twin(
                new Operator.Checked(CallSite.here() + ": orFail() met a null").of(expression.type(), expression),
                true);
    }

    /** This value as a nullable one. */
    public final O orNull() {
        return twin(expression, false);
    }

    /** {@code NULLIF}. */
    public final O nullIf(T value) {
        return twin(
                Expressions.choose(
                        comparison(Scalar.EQ, Operands.literal(value)),
                        Expressions.nullOf(expression.type()),
                        expression),
                false);
    }

    /** {@code GREATEST}, which ignores a null. */
    public final S atLeast(Expr<T, P> other) {
        return same(either(Scalar.GREATEST, other.expression()));
    }

    /** {@code LEAST}, which ignores a null. */
    public final S atMost(Expr<T, P> other) {
        return same(either(Scalar.LEAST, other.expression()));
    }

    /** A result that is null only where this is. */
    final <X> X as(Kind kind, Expression result) {
        return kind.typed(result, this instanceof Required);
    }

    final S same(Expression result) {
        return as(kind(), result);
    }

    /** A function of this value and further arguments. */
    final Expression call(Scalar function, Type result, Expression... more) {
        return function.of(result, Plans.concat(List.of(expression), List.of(more)));
    }

    private Expression comparison(Scalar operator, Expression other) {
        return Operands.compare(operator, List.of(expression, other));
    }

    private B compared(Scalar operator, Expression other) {
        return as(Kind.BOOL, comparison(operator, other));
    }

    private BoolOpt<P> comparedOrNull(Scalar operator, Expr<T, P> other) {
        return new BoolOpt<>(comparison(operator, other.expression()));
    }

    private B unequal(Expression other) {
        return as(Kind.BOOL, Expressions.test(Scalar.NOT, comparison(Scalar.EQ, other)));
    }

    private Expression either(Scalar function, Expression other) {
        List<Expression> both = Operands.unified(List.of(expression, other));
        return function.of(both.get(0).type(), both);
    }
}
