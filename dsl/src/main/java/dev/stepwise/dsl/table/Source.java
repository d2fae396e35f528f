package dev.stepwise.dsl.table;

import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.type.Type;
import java.util.List;

/** Rows that a query can start from or join: a table, a binding, a cache or another query. */
public interface Source<C> {
    /** A plan, and how lambdas see its columns. For Stepwise's own use. */
    record Origin(Step plan, Shape<?> shape) {
        public Type.Struct row() {
            return new Selection(shape, Expressions.refs(plan.output()), List.of()).row();
        }
    }

    /** For Stepwise's own use. */
    Origin origin();
}
