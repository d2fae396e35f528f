package dev.stepwise.dsl.table;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.plan.type.Field;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.dsl.expr.Kind;
import dev.stepwise.dsl.phase.Select;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A projection that takes each field from the same-named field of some rows, unless it is set. Which fields are copied is
 * not known to javac, so they are checked with the rest of the query before it runs.
 */
public abstract class Copy<C> implements Projection<C, Select> {
    /** What has been given so far. For generated code. */
    public record State(Shape<?> shape, List<Cols<?, ?>> sources, Map<Integer, Expression> set, String site) {
        public State with(int field, Expression value) {
            Map<Integer, Expression> more = new HashMap<>(set);
            more.put(field, value);
            return new State(shape, sources, Map.copyOf(more), site);
        }
    }

    protected final State state;

    protected Copy(State state) {
        this.state = state;
    }

    @Override
    public final Selection selection() {
        Selection selection = new Selection(state.shape(), List.of(), List.of());
        for (Field field : state.shape().row().fields()) {
            Expression set = state.set().get(selection.values().size());
            selection = selection.and(set != null ? set : copied(field));
        }
        return selection;
    }

    private Expression copied(Field field) {
        List<Expression> found = new ArrayList<>();
        for (Cols<?, ?> source : state.sources()) {
            List<Field> fields = source.columns.shape().row().fields();
            for (int i = 0; i < fields.size(); i++) {
                if (fields.get(i).property().equals(field.property())) {
                    found.add(checked(
                            field,
                            source.columns.values().get(i),
                            source.columns.optional() || fields.get(i).nullable()));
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
        return new Operator.Invalid(
                        state.shape().row() + "." + field.property() + " " + problem + "; set it explicitly",
                        state.site())
                .of(Type.Atom.NULL);
    }
}
