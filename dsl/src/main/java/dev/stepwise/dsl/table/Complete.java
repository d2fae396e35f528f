package dev.stepwise.dsl.table;

import dev.stepwise.dsl.expr.Expr;
import java.util.List;

/** A builder whose fields are all set. */
public final class Complete<C, F> implements Projection<C, F> {
    private final Selection selection;

    /** For Stepwise's own use. */
    public Complete(Selection selection) {
        this.selection = selection;
    }

    /** {@code HAVING}: keeps the groups for which the condition holds. */
    public Projection<C, F> having(Expr<Boolean, F> condition) {
        return new Complete<>(new Selection(selection.shape(), selection.values(), List.of(condition.expression())));
    }

    @Override
    public Selection selection() {
        return selection;
    }
}
