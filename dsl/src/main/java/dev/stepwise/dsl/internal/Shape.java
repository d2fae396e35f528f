package dev.stepwise.dsl.internal;

import dev.stepwise.core.plan.type.Type;
import dev.stepwise.dsl.expr.Kind;

/** Presents some columns of a plan to a lambda as one object of the class {@code C}. */
public interface Shape<C> {
    /** As declared; a decimal may leave its digits open. */
    Type.Struct row();

    /** An object of the class {@code C} or, if the columns are optional, of its nullable twin. */
    Object present(Columns columns);

    /** The class of one column. */
    default Kind kind(int index, Type type) {
        return Kinds.of(type);
    }
}
