package dev.stepwise.dsl.table;

import dev.stepwise.core.plan.expr.Expression;

/** A value for a nullable field that is itself a record with the columns {@code C}. */
public interface MaybeRow<C, F> {
    /** For Stepwise's own use. */
    Expression struct();
}
