package dev.stepwise.dsl.internal;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.dsl.expr.Kind;
import java.util.List;
import java.util.Optional;

/** The kind that a declared type has. */
public final class Kinds {
    private Kinds() {}

    public static Kind of(Type type) {
        if (type instanceof Type.Struct struct && struct.codec() instanceof Shape<?> shape) {
            return ofRecord(shape);
        }
        if (type instanceof Type.ListOf list) {
            return Kind.listOf(of(list.element()), !list.nullableElements());
        }
        if (!(type instanceof Type.Atom atom)) {
            return type instanceof Type.Decimal ? Kind.DEC : type instanceof Type.MapOf ? Kind.DICT : Kind.VAL;
        }
        return switch (atom) {
            case BYTE, SHORT, INT, LONG -> Kind.INT;
            case FLOAT, DOUBLE -> Kind.DBL;
            case BOOLEAN -> Kind.BOOL;
            case STRING -> Kind.STR;
            case DATE -> Kind.DAY;
            case DATE_TIME -> Kind.DATE_TIME;
            case INSTANT -> Kind.MOMENT;
            case BINARY, NULL -> Kind.VAL;
        };
    }

    static Kind ofRecord(Shape<?> shape) {
        return new Kind(whole -> fields(shape, whole, false), whole -> fields(shape, whole, true));
    }

    private static Object fields(Shape<?> shape, Expression whole, boolean optional) {
        List<Expression> values = (whole.type() instanceof Type.Struct struct ? struct : shape.row())
                .fields().stream()
                        .map(field -> new Operator.FieldOf(field).of(field.type(), whole))
                        .toList();
        return shape.present(new Columns(shape, values, optional, Optional.of(whole)));
    }
}
