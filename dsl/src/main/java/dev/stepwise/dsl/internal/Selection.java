package dev.stepwise.dsl.internal;

import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.type.Field;
import dev.stepwise.core.plan.type.NumberTypes;
import dev.stepwise.core.plan.type.Type;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** The values of a row's first fields, each converted to its field's type, and what an aggregate says about its groups. */
public record Selection(
        Shape<?> shape, List<Expression> values, List<Expression> having, List<List<Expression>> groupingSets) {
    public Selection(Shape<?> shape, List<Expression> values) {
        this(shape, values, List.of(), List.of());
    }

    public Selection map(UnaryOperator<Expression> change) {
        UnaryOperator<List<Expression>> all = some -> some.stream().map(change).toList();
        return new Selection(
                shape,
                all.apply(values),
                all.apply(having),
                groupingSets.stream().map(all).toList());
    }

    /** With the next field set. */
    public Selection and(Expression value) {
        Field field = shape.row().fields().get(values.size());
        Expression fitted =
                Expressions.fit(value, settled(field.type(), value.type()), shape.row() + "." + field.property());
        return new Selection(shape, Plans.concat(values, List.of(fitted)));
    }

    /** The row's type, with the digits that its values have. */
    public Type.Struct row() {
        List<Field> fields = shape.row().fields();
        return new Type.Struct(
                IntStream.range(0, fields.size())
                        .mapToObj(i -> fields.get(i).withType(values.get(i).type()))
                        .toList(),
                shape.row().codec());
    }

    Expression struct() {
        return having.isEmpty() && groupingSets.isEmpty()
                ? Scalar.STRUCT.of(row(), values)
                : CallSite.mistake(row(), "having and groupingSets belong on the outermost row, not on a nested one");
    }

    /** A decimal that was declared without digits takes those of its value. */
    private static Type settled(Type declared, Type actual) {
        if (declared.equals(Type.Decimal.ANY)) {
            return actual instanceof Type.Decimal ? actual : NumberTypes.GENERAL;
        }
        if (declared instanceof Type.ListOf list) {
            return new Type.ListOf(
                    settled(list.element(), actual instanceof Type.ListOf found ? found.element() : actual),
                    list.nullableElements());
        }
        if (declared instanceof Type.MapOf map) {
            Type.MapOf found = actual instanceof Type.MapOf other ? other : new Type.MapOf(actual, actual, true);
            return new Type.MapOf(
                    settled(map.key(), found.key()), settled(map.value(), found.value()), map.nullableValues());
        }
        return declared instanceof Type.Struct && actual instanceof Type.Struct ? actual : declared;
    }

    /** The declared row, with general digits for each decimal that has none. */
    public static Type.Struct settled(Type.Struct declared) {
        return new Type.Struct(
                declared.fields().stream()
                        .map(field -> field.withType(
                                field.type() instanceof Type.Struct nested
                                        ? settled(nested)
                                        : settled(field.type(), Type.Atom.NULL)))
                        .toList(),
                declared.codec());
    }
}
