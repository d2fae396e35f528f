package dev.stepwise.core.plan.expr;

import dev.stepwise.core.plan.type.NumberTypes;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.plan.type.Type.Atom;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Builds and takes apart the expressions that every layer needs. */
public final class Expressions {
    public static final Expression TRUE = new Expression.Literal(true, Atom.BOOLEAN);

    private Expressions() {}

    public static Expression literal(long value) {
        return new Expression.Literal(value, Atom.LONG);
    }

    public static Expression intLiteral(int value) {
        return new Expression.Literal((long) value, Atom.INT);
    }

    public static Expression literal(String value) {
        return new Expression.Literal(value, Atom.STRING);
    }

    public static Expression nullOf(Type type) {
        return new Expression.Literal(null, type);
    }

    public static Expression test(Scalar operator, Expression... arguments) {
        return operator.of(Atom.BOOLEAN, arguments);
    }

    public static Expression choose(Expression condition, Expression then, Expression otherwise) {
        return Scalar.CASE.of(then.type(), condition, then, otherwise);
    }

    public static Expression and(List<Expression> conditions) {
        return conditions.stream().reduce((a, b) -> test(Scalar.AND, a, b)).orElse(TRUE);
    }

    public static Expression or(List<Expression> conditions) {
        return conditions.stream().reduce((a, b) -> test(Scalar.OR, a, b)).orElse(test(Scalar.NOT, TRUE));
    }

    /** Whether each value compares so with the one at its position. */
    public static Expression pairwise(Scalar comparison, List<Expression> left, List<Expression> right) {
        return and(IntStream.range(0, left.size())
                .mapToObj(i -> test(comparison, left.get(i), right.get(i)))
                .toList());
    }

    /** The conditions that must all hold, in their order. */
    public static List<Expression> conjuncts(Expression condition) {
        return operands(Scalar.AND, condition)
                .filter(part -> !part.equals(TRUE))
                .toList();
    }

    public static List<Expression> disjuncts(Expression condition) {
        return operands(Scalar.OR, condition).toList();
    }

    private static Stream<Expression> operands(Scalar operator, Expression expression) {
        return expression.is(operator)
                ? expression.arguments().stream().flatMap(argument -> operands(operator, argument))
                : Stream.of(expression);
    }

    public static List<Expression> refs(Collection<Slot> slots) {
        return slots.stream().map(Slot::ref).toList();
    }

    public static Set<Slot> slots(Collection<Expression> expressions) {
        Set<Slot> slots = new LinkedHashSet<>();
        expressions.forEach(expression -> slots.addAll(expression.slots()));
        return slots;
    }

    /** The same value as another type of its kind, or an error naming {@code target} where it does not fit. */
    public static Expression fit(Expression value, Type type, String target) {
        if (value.type().equals(type)) {
            return value;
        }
        return value.type() == Atom.NULL || NumberTypes.holds(type, value.type())
                ? Scalar.CAST.of(type, value)
                : new Operator.Fit(target).of(type, value);
    }
}
