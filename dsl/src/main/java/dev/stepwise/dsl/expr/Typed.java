package dev.stepwise.dsl.expr;

import dev.stepwise.core.plan.expr.Expression;

/** What Stepwise reads from a typed expression. For its own use. */
public interface Typed {
    Expression expression();

    Kind kind();

    /** Another expression of this kind. The caller's signature names the class that results. */
    @SuppressWarnings("TypeParameterUnusedInFormals")
    default <X> X twin(Expression other, boolean required) {
        return kind().typed(other, required);
    }
}
