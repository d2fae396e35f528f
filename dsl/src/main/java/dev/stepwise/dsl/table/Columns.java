package dev.stepwise.dsl.table;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.dsl.expr.Kind;
import java.util.List;
import java.util.Optional;

/**
 * The expressions behind a columns object. For generated code.
 *
 * @param optional whether the row may be absent, which makes every column nullable
 * @param whole the row as one value, where it is a nested column
 */
public record Columns(Shape<?> shape, List<Expression> values, boolean optional, Optional<Expression> whole) {

    @SuppressWarnings("TypeParameterUnusedInFormals")
    public <X> X get(int index) {
        return get(index, Kinds.of(values.get(index).type()));
    }

    @SuppressWarnings("TypeParameterUnusedInFormals")
    public <X> X get(int index, Kind kind) {
        return kind.typed(
                values.get(index), !optional && !shape.row().fields().get(index).nullable());
    }
}
