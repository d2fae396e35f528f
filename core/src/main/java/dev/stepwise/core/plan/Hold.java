package dev.stepwise.core.plan;

/** Why no rule may rewrite a step, the strictest first. */
public enum Hold {
    ROW_POSITION(true, "a nondeterministic column depends on which task gets which of its rows"),
    ROW_ORDER(true, "the order of the rows matters"),
    LATE_EVALUATION(true, "Spark computes a column that can fail only for the rows that pass its broadcast"),
    GUARDED_FAILURE(false, "a rewrite could show an expression that can fail rows which it does not see now"),
    RUNTIME_PRUNING(false, "Spark skips the partitions that it cannot match");

    private final boolean leavesAllToSpark;
    private final String words;

    Hold(boolean leavesAllToSpark, String words) {
        this.leavesAllToSpark = leavesAllToSpark;
        this.words = words;
    }

    /** Whether the planner may not choose the step's join strategy or tasks either. */
    public boolean leavesAllToSpark() {
        return leavesAllToSpark;
    }

    @Override
    public String toString() {
        return words;
    }
}
