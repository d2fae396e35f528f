package dev.stepwise.dsl.table;

import dev.stepwise.dsl.expr.Bool;
import dev.stepwise.dsl.expr.Is;
import dev.stepwise.dsl.expr.Kind;
import dev.stepwise.dsl.expr.Selectable;
import dev.stepwise.dsl.internal.Internals;
import dev.stepwise.dsl.phase.PerRow;
import dev.stepwise.dsl.phase.Select;

/** The columns of a row that may be absent: a side of an outer join, or a nullable nested record. */
public interface OptCols<R, C, N>
        extends Cols<R, N>, MaybeRow<C, Select>, Selectable<PerRow, Is<? super N>, Is<? super N>> {
    /** After an outer join, a row counts as present if a non-null column has a value or, lacking those, any has. */
    default Bool<PerRow> isPresent() {
        return Kind.BOOL.typed(Internals.columnsOf(this).isPresent(), true);
    }
}
