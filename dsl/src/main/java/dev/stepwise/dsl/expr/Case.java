package dev.stepwise.dsl.expr;

import static dev.stepwise.dsl.internal.Internals.expressionOf;

import dev.stepwise.core.Internal;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.dsl.internal.Operands;
import java.util.ArrayList;
import java.util.List;

/**
 * A {@code CASE} under construction. Its first branch fixes the kind; any branch that may be null makes the result so.
 *
 * @param <S> the class of the result so far, and {@code O} its nullable twin
 */
public class Case<T, P, S, O> {
    private final Value<T, ?, P, ?, ?, ?, ?> first;
    private final boolean required;
    private final List<Expression> conditions;
    private final List<Expression> values;

    /** @hidden */
    @Internal
    public Case(Expr<Boolean, P> condition, Value<T, ?, P, S, O, ?, ?> value) {
        this(value, value instanceof Required, List.of(expressionOf(condition)), List.of(expressionOf(value)));
    }

    private Case(
            Value<T, ?, P, ?, ?, ?, ?> first, boolean required, List<Expression> conditions, List<Expression> values) {
        this.first = first;
        this.required = required;
        this.conditions = conditions;
        this.values = values;
    }

    Case(Case<T, P, ?, ?> before, Expr<Boolean, P> condition, Expression value, boolean required) {
        this(
                before.first,
                before.required && required,
                Plans.concat(before.conditions, List.of(expressionOf(condition))),
                Plans.concat(before.values, List.of(value)));
    }

    public Case<T, P, S, O> when(Expr<Boolean, P> condition, T value) {
        return new Case<>(this, condition, Operands.literal(value), true);
    }

    public Case<T, P, S, O> when(Expr<Boolean, P> condition, Required<T, P> value) {
        return new Case<>(this, condition, expressionOf(value), true);
    }

    public Case<T, P, O, O> when(Expr<Boolean, P> condition, Expr<T, P> value) {
        return new Case<>(this, condition, expressionOf(value), false);
    }

    public final S otherwise(T value) {
        return first.kind.typed(ending(Operands.literal(value)), required);
    }

    public final S otherwise(Required<T, P> value) {
        return first.kind.typed(ending(expressionOf(value)), required);
    }

    public final O otherwise(Expr<T, P> value) {
        return first.kind.typed(ending(expressionOf(value)), false);
    }

    /** Null where no branch applies. */
    public final O orNull() {
        return first.kind.typed(ending(Expressions.nullOf(Type.Atom.NULL)), false);
    }

    private Expression ending(Expression last) {
        List<Expression> results = Operands.unified(Plans.concat(values, List.of(last)));
        List<Expression> arguments = new ArrayList<>();
        for (int i = 0; i < conditions.size(); i++) {
            arguments.addAll(List.of(conditions.get(i), results.get(i)));
        }
        arguments.add(results.get(conditions.size()));
        return Scalar.CASE.of(results.get(0).type(), arguments);
    }
}
