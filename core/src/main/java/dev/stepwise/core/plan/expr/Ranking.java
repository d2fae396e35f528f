package dev.stepwise.core.plan.expr;

/** The operators that exist only over an ordered window. Each is named as in SQL. */
public enum Ranking implements Operator {
    ROW_NUMBER,
    RANK,
    DENSE_RANK,
    PERCENT_RANK,
    NTILE,
    LAG,
    LEAD,
    FIRST_VALUE,
    LAST_VALUE;

    @Override
    public boolean canFail() {
        return false;
    }
}
