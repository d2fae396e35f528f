package dev.stepwise.dsl.internal;

import dev.stepwise.core.QueryException;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.type.Field;
import dev.stepwise.core.plan.type.Type;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** A plan, and how lambdas see its columns. */
public record Origin(Step plan, Shape<?> shape) {
    /** The content of a source. */
    public interface Giver {
        Origin origin();
    }

    /** The row as a result, whose columns need names of their own. */
    public Type.Struct row() {
        Type.Struct row = new Selection(shape, Expressions.refs(plan.output())).row();
        Set<String> seen = new HashSet<>();
        List<String> repeated = row.fields().stream()
                .map(Field::column)
                .filter(name -> !seen.add(name.toLowerCase(Locale.ROOT)))
                .distinct()
                .toList();
        if (!repeated.isEmpty()) {
            throw new QueryException(
                    CallSite.here() + ": the result has more than one column named '" + String.join("', '", repeated)
                            + "'; end the query with a select, or give the added columns other names");
        }
        return row;
    }
}
