package dev.stepwise.dsl.table;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.type.Field;
import dev.stepwise.dsl.expr.Bool;
import dev.stepwise.dsl.expr.Kind;
import dev.stepwise.dsl.phase.PerRow;
import dev.stepwise.dsl.phase.Select;
import java.util.List;
import java.util.stream.IntStream;

/** The columns of a row that may be absent: a side of an outer join, or a nullable nested record. */
public abstract class OptCols<R, C, N> extends Cols<R, N> implements MaybeRow<C, Select> {
    protected OptCols(Columns columns) {
        super(columns);
    }

    /** After an outer join, a row counts as present if a non-null column has a value or, lacking those, any has. */
    public final Bool<PerRow> isPresent() {
        List<Field> fields = columns.shape().row().fields();
        List<Expression> witnesses = columns.whole()
                .map(List::of)
                .or(() -> IntStream.range(0, fields.size())
                        .filter(i -> !fields.get(i).nullable())
                        .mapToObj(i -> List.of(columns.values().get(i)))
                        .findFirst())
                .orElse(columns.values());
        return Kind.BOOL.typed(
                Expressions.or(witnesses.stream()
                        .map(value -> Expressions.test(Scalar.IS_NOT_NULL, value))
                        .toList()),
                true);
    }

    @Override
    public final Expression struct() {
        return columns.whole().orElseGet(() -> {
            Expression row = new Selection(columns.shape(), columns.values(), List.of()).struct();
            return Expressions.choose(isPresent().expression(), row, Expressions.nullOf(row.type()));
        });
    }
}
