package dev.stepwise.dsl.table;

import dev.stepwise.dsl.expr.Is;
import dev.stepwise.dsl.expr.Selectable;
import dev.stepwise.dsl.phase.PerRow;
import dev.stepwise.dsl.phase.Select;

/** The columns of a row that is present. As a projection, they select that row: {@code select((c, o) -> o)}. */
public interface RowCols<R, C, N>
        extends Cols<R, N>, Projection<C, Select>, Selectable<PerRow, Is<? super C>, Is<? super N>> {}
