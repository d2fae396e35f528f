package dev.stepwise.core.planner;

import org.immutables.value.Value;

/** The cluster's shape, and the session's options that bind or inform the planner. Sizes are in bytes. */
@Value.Immutable
public interface Environment {
    /** Spark's default for {@code spark.sql.autoBroadcastJoinThreshold}. */
    long DEFAULT_BROADCAST_THRESHOLD = 10 << 20;

    int cores();

    int executors();

    long executorHeap();

    long driverHeap();

    @Value.Default
    default long maxResultSize() {
        return 1 << 30;
    }

    /** Below Spark's default, it is the operator's limit on every broadcast. */
    @Value.Default
    default long broadcastThreshold() {
        return DEFAULT_BROADCAST_THRESHOLD;
    }

    @Value.Default
    default long advisorySize() {
        return 64 << 20;
    }

    /** Whether AQE is on and the extension loaded, so that per-step options apply and sides can be measured. */
    @Value.Default
    default boolean adaptive() {
        return true;
    }

    /** Whether the extension is loaded, so that its operators can be used. */
    @Value.Default
    default boolean extension() {
        return true;
    }

    /** Whether the plan may be rewritten, beyond having its steps decided. */
    @Value.Default
    default boolean rewrites() {
        return true;
    }

    /** Whether a query over tiny inputs runs as one task. */
    @Value.Default
    default boolean tinyInOneTask() {
        return false;
    }

    /** The heap that all of a query's broadcasts may take. While one is built, it is held about three times over. */
    default double broadcastBudget() {
        return (double) Math.min(driverHeap(), executorHeap()) / 4;
    }

    /** The size past which one broadcast is unsafe. */
    default double broadcastLimit() {
        double safe = Math.min(Math.min(broadcastBudget() * 0.4, (double) maxResultSize()), 2.0 * (1 << 30));
        return broadcastThreshold() < DEFAULT_BROADCAST_THRESHOLD
                ? Math.min(safe, (double) broadcastThreshold())
                : safe;
    }

    /** The size of the hash table that one task can hold beside the other tasks of its executor. */
    default double taskMemory() {
        return (double) executorHeap() * 0.2 / Math.max(1, (double) cores() / executors());
    }
}
