package dev.stepwise.core.plan;

/** Why no rule may rewrite a step, the strictest first. */
public enum Restriction {
    SHUFFLED_POSITION(
            true,
            "the query numbers or samples rows after a shuffle, and any tuning could change which task gets a row"),
    ROW_POSITION(true, "a nondeterministic column depends on which task gets which of its rows"),
    ROW_ORDER(true, "the order of the rows matters"),
    LATE_EVALUATION(
            true,
            "a column that is not known to be safe from errors must be computed only for the rows that match, as under Spark's own broadcast"),
    GUARDED_FAILURE(false, "an expression that can fail must not meet rows that the query keeps from it"),
    RUNTIME_PRUNING(false, "Spark skips the partitions that it cannot match");

    private final boolean leavesAllToSpark;
    private final String words;

    Restriction(boolean leavesAllToSpark, String words) {
        this.leavesAllToSpark = leavesAllToSpark;
        this.words = words;
    }

    /** Whether the planner may not choose freely how the step's rows are joined or spread over tasks either. */
    public boolean leavesAllToSpark() {
        return leavesAllToSpark;
    }

    @Override
    public String toString() {
        return words;
    }
}
