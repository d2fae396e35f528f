package dev.stepwise.dsl.table;

import static dev.stepwise.dsl.internal.Internals.expressionOf;

import com.google.common.collect.Lists;
import dev.stepwise.core.Internal;
import dev.stepwise.dsl.expr.Expr;
import dev.stepwise.dsl.internal.InSubquery;
import dev.stepwise.dsl.internal.Opaque;
import dev.stepwise.dsl.internal.Selection;
import java.util.List;

/** A builder whose fields are all set. */
public final class Complete<C, F> extends Opaque implements Projection<C, F> {
    private final Selection selection;

    /** @hidden */
    @Internal
    public Complete(Selection selection) {
        super(selection);
        this.selection = selection;
    }

    /** {@code GROUPING SETS}: groups by each of these {@code keys(...)} of the row's {@code setKey(...)} values in turn, and always by its plain keys. */
    public Complete<C, F> groupingSets(GroupingSet first, GroupingSet... more) {
        return new Complete<>(new Selection(
                selection.shape(),
                selection.values(),
                selection.having(),
                Lists.asList(first, more).stream().map(set -> set.keys).toList()));
    }

    /** {@code HAVING}: keeps the groups for which the condition holds. */
    public Projection<C, F> having(Expr<Boolean, F> condition) {
        return new Complete<>(new Selection(
                selection.shape(),
                selection.values(),
                List.of(InSubquery.forFilter(expressionOf(condition))),
                selection.groupingSets()));
    }
}
