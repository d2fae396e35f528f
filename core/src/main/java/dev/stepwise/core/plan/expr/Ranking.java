package dev.stepwise.core.plan.expr;

import dev.stepwise.core.plan.type.Type;
import java.util.List;

/** The operators that exist only over an ordered window. Each is named as in SQL. */
public enum Ranking implements Operator.BuiltIn {
    ROW_NUMBER,
    RANK,
    DENSE_RANK,
    PERCENT_RANK,
    NTILE,
    LAG,
    LEAD,
    /** A second argument, which is true, makes it skip nulls. So it does for {@link #LAST_VALUE}. */
    FIRST_VALUE,
    LAST_VALUE;

    /** Whether the call numbers its partition's rows from 1. */
    public static boolean isRank(Expression call) {
        return call.is(ROW_NUMBER) || call.is(RANK) || call.is(DENSE_RANK);
    }

    @Override
    public boolean canFail(List<Expression> arguments, Type result) {
        return false;
    }
}
