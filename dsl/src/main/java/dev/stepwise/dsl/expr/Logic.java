package dev.stepwise.dsl.expr;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.type.Type;

/** The operations of {@link Bool} and {@link BoolOpt}, in SQL's three-valued logic. */
public abstract class Logic<P, S> extends Value<Boolean, P, S, BoolOpt<P>, Bool<P>, S> {
    Logic(Expression expression) {
        super(expression);
    }

    public final S and(Required<Boolean, P> other) {
        return same(with(Scalar.AND, other));
    }

    public final BoolOpt<P> and(Expr<Boolean, P> other) {
        return new BoolOpt<>(with(Scalar.AND, other));
    }

    public final S or(Required<Boolean, P> other) {
        return same(with(Scalar.OR, other));
    }

    public final BoolOpt<P> or(Expr<Boolean, P> other) {
        return new BoolOpt<>(with(Scalar.OR, other));
    }

    public final S not() {
        return same(expression().is(Scalar.NOT) ? expression().argument(0) : call(Scalar.NOT, Type.Atom.BOOLEAN));
    }

    private Expression with(Scalar operator, Typed other) {
        return call(operator, Type.Atom.BOOLEAN, other.expression());
    }
}
