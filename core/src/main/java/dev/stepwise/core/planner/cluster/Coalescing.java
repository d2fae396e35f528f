package dev.stepwise.core.planner.cluster;

/**
 * How the job's own options have Spark read a shuffle.
 *
 * @param leastTasks that merging leaves, where each gets {@code leastSize}
 * @param merges whether AQE merges partitions at all
 */
public record Coalescing(int partitions, long advisorySize, int leastTasks, long leastSize, boolean merges) {
    public static Coalescing byDefault(int cores) {
        return new Coalescing(200, 64 << 20, cores, 1 << 20, true);
    }

    /** The fewest tasks in which Spark reads so many compressed bytes. */
    public int tasks(double bytes) {
        return Math.min(partitions, merged(bytes));
    }

    /** The same, however many partitions the shuffle has. */
    public int merged(double bytes) {
        double tasks = Math.max(
                Math.min(leastTasks, Math.floor(bytes / (double) Math.max(1, leastSize))),
                Math.ceil(bytes / (double) Math.max(advisorySize, leastSize)));
        return merges ? (int) Math.max(1, tasks) : Integer.MAX_VALUE;
    }
}
