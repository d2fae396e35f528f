package dev.stepwise.dsl.table;

import dev.stepwise.core.Internal;
import dev.stepwise.core.plan.expr.Expression;
import java.util.List;

/** One of the lists of keys in {@link Complete#groupingSets}. */
public final class GroupingSet {
    final List<Expression> keys;

    /** @hidden */
    @Internal
    public GroupingSet(List<Expression> keys) {
        this.keys = keys;
    }
}
