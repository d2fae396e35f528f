package dev.stepwise.core.tosql;

import dev.stepwise.core.QueryException;
import dev.stepwise.core.plan.Copies;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.check.Mistakes;
import dev.stepwise.core.plan.type.Field;
import dev.stepwise.core.plan.type.Type;

/** The Spark SQL of a typed query. */
public final class SqlText {
    private SqlText() {}

    /**
     * One statement that gives the query's rows, under the column names of {@code row}.
     *
     * @throws QueryException listing the query's mistakes or, if it has none, all that SQL cannot say
     */
    public static String of(Step query, Type.Struct row) {
        QueryException.throwIfAny(Mistakes.in(Plans.named(Copies.inlined(query))));
        QueryException.throwIfAny(Refusals.in(query));
        return new StatementWriter(ScalarSubqueries.plain(query))
                .statement(row.fields().stream().map(Field::column).toList());
    }
}
