package dev.stepwise.dsl.internal;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.plan.type.Field;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.dsl.expr.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The content of a copy: the rows to take fields from by name, and the fields that are set. */
record CopiedFields(Shape<?> shape, List<Columns> sources, Map<Integer, Expression> set, String site)
        implements Codegen.Copying {
    CopiedFields with(int field, Expression value) {
        Map<Integer, Expression> more = new HashMap<>(set);
        more.put(field, value);
        return new CopiedFields(shape, sources, Map.copyOf(more), site);
    }

    Selection selection() {
        Selection selection = new Selection(shape, List.of());
        for (Field field : shape.row().fields()) {
            Expression given = set.get(selection.values().size());
            selection = selection.and(given != null ? given : copied(field));
        }
        return selection;
    }

    private Expression copied(Field field) {
        List<Expression> found = new ArrayList<>();
        for (Columns source : sources) {
            List<Field> fields = source.shape().row().fields();
            for (int i = 0; i < fields.size(); i++) {
                if (fields.get(i).property().equals(field.property())) {
                    found.add(checked(
                            field,
                            source.values().get(i),
                            source.optional() || fields.get(i).nullable()));
                }
            }
        }
        return found.size() == 1
                ? found.get(0)
                : mistake(
                        field,
                        found.isEmpty() ? "is in none of the copied rows" : "is in more than one of the copied rows");
    }

    private Expression checked(Field field, Expression value, boolean nullable) {
        if (!sameKind(field.type(), value.type())) {
            return mistake(field, "is " + field.type() + " but would be copied from " + value.type());
        }
        return nullable && !field.nullable()
                ? mistake(field, "is non-null but would be copied from a nullable column")
                : value;
    }

    private static boolean sameKind(Type a, Type b) {
        if (a instanceof Type.ListOf x && b instanceof Type.ListOf y) {
            return sameKind(x.element(), y.element());
        }
        if (a instanceof Type.MapOf x && b instanceof Type.MapOf y) {
            return sameKind(x.key(), y.key()) && sameKind(x.value(), y.value());
        }
        if (a instanceof Type.Struct x && b instanceof Type.Struct y) {
            return x.codec().equals(y.codec());
        }
        return a.equals(b) || (Kinds.of(a).equals(Kinds.of(b)) && !Kinds.of(a).equals(Kind.VAL));
    }

    private Expression mistake(Field field, String problem) {
        return new Operator.Invalid(shape.row() + "." + field.property() + " " + problem + "; set it explicitly", site)
                .of(Type.Atom.NULL);
    }
}
