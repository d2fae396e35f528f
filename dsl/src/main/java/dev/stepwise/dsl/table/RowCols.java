package dev.stepwise.dsl.table;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.dsl.phase.Select;
import java.util.List;

/** The columns of a row that is present. As a projection, they select that row: {@code select((c, o) -> o)}. */
public abstract class RowCols<R, C, N> extends Cols<R, N> implements Projection<C, Select> {
    protected RowCols(Columns columns) {
        super(columns);
    }

    @Override
    public final Selection selection() {
        return new Selection(columns.shape(), columns.values(), List.of());
    }

    @Override
    public final Expression struct() {
        return columns.whole().orElseGet(selection()::struct);
    }
}
