package dev.stepwise.dsl.expr;

import static dev.stepwise.dsl.internal.Internals.expressionOf;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.dsl.internal.Operands;

/** The operations of {@link Bool} and {@link BoolOpt}, in SQL's three-valued logic. */
public abstract class Logic<P, S> extends Value<Boolean, Boolean, P, S, BoolOpt<P>, Bool<P>, S> {
    Logic(Expression expression) {
        super(expression, Kind.BOOL);
    }

    public final S and(Required<Boolean, P> other) {
        return same(with(Scalar.AND, other));
    }

    public final BoolOpt<P> and(Expr<Boolean, P> other) {
        return new BoolOpt<>(with(Scalar.AND, other));
    }

    public final S and(boolean value) {
        return same(call(Scalar.AND, Type.Atom.BOOLEAN, Operands.literal(value)));
    }

    public final S or(boolean value) {
        return same(call(Scalar.OR, Type.Atom.BOOLEAN, Operands.literal(value)));
    }

    public final S or(Required<Boolean, P> other) {
        return same(with(Scalar.OR, other));
    }

    public final BoolOpt<P> or(Expr<Boolean, P> other) {
        return new BoolOpt<>(with(Scalar.OR, other));
    }

    public final S not() {
        return same(expression.is(Scalar.NOT) ? expression.argument(0) : call(Scalar.NOT, Type.Atom.BOOLEAN));
    }

    private Expression with(Scalar operator, Typed other) {
        return call(operator, Type.Atom.BOOLEAN, expressionOf(other));
    }
}
