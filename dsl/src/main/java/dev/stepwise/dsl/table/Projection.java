package dev.stepwise.dsl.table;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.dsl.expr.CallSite;

/**
 * A value for every field of a row.
 *
 * @param <C> the columns that the next step sees
 * @param <F> the family of steps that may put it out
 */
public interface Projection<C, F> extends MaybeRow<C, F> {
    /** For Stepwise's own use. */
    Selection selection();

    @Override
    default Expression struct() {
        Selection selection = selection();
        return selection.having().isEmpty()
                ? selection.struct()
                : CallSite.mistake(
                        selection.struct().type(), "having belongs on the outermost row, not on a nested one");
    }
}
