package dev.stepwise.dsl.table;

import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.type.Field;
import dev.stepwise.core.plan.type.NumberTypes;
import dev.stepwise.core.plan.type.Type;
import java.util.List;
import java.util.stream.IntStream;

/** The values of a row's first fields, each converted to its field's type. For Stepwise and generated code. */
public record Selection(Shape<?> shape, List<Expression> values, List<Expression> having) {

    /** With the next field set. */
    public Selection and(Expression value) {
        Field field = shape.row().fields().get(values.size());
        Expression fitted =
                Expressions.fit(value, settled(field.type(), value.type()), shape.row() + "." + field.property());
        return new Selection(shape, Plans.concat(values, List.of(fitted)), having);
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
        return Scalar.STRUCT.of(row(), values);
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
