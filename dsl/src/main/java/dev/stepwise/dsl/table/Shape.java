package dev.stepwise.dsl.table;

import dev.stepwise.core.plan.type.Type;

/** Presents some columns of a plan to a lambda as one object of the class {@code C}. For Stepwise's own use. */
public interface Shape<C> {
    /** As declared; a decimal may leave its digits open. */
    Type.Struct row();

    /** An object of the class {@code C} or, if the columns are optional, of its nullable twin. */
    Object present(Columns columns);
}
