package dev.stepwise.core.engine;

import dev.stepwise.core.session.Option;
import dev.stepwise.core.session.SessionOptions;
import java.util.Optional;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The cores and executors of a session's cluster.
 *
 * @param cores that are there, or are asked for from the start
 * @param mostCores that the cluster may grow to
 */
record ClusterShape(int cores, int mostCores, int executors, double tasksPerExecutor) {
    static final int MOST_CORES = 1_000_000;

    /** For a standalone worker, all of whose cores an executor gets, until one has shown how many those are. */
    private static final int LARGE_WORKER = 64;

    /** {@code parallelism} is Spark's default, and {@code registered} the cores of the largest executor that is up. */
    static ClusterShape of(SessionOptions options, IntSupplier parallelism, Supplier<Optional<Integer>> registered) {
        String master = options.text("spark.master").orElse("");
        boolean local = isLocal(options);
        boolean dynamic = !local && options.flag("spark.dynamicAllocation.enabled", false);
        Optional<Integer> declared = options.count(Option.CORES.key(), 1, MOST_CORES);
        Optional<Integer> known = local
                ? registered.get()
                : positive(options, "spark.executor.cores")
                        .or(() -> master.startsWith("spark:") || master.startsWith("local-cluster")
                                ? registered.get()
                                : Optional.of(1));
        int perExecutor = known.orElse(1);
        // Few executors may be up when a job starts, so those that are asked for count. An upper bound does not.
        int asked = local
                ? 0
                : Stream.of(
                                "spark.executor.instances",
                                "spark.dynamicAllocation.initialExecutors",
                                "spark.dynamicAllocation.minExecutors")
                        .limit(dynamic ? 3 : 1)
                        .flatMap(key -> positive(options, key).stream())
                        .reduce(0, Math::max);
        int cores = declared.orElseGet(() -> asked > 0 && !dynamic && known.isPresent()
                ? times(asked, perExecutor)
                : Math.max(times(asked, perExecutor), parallelism.getAsInt()));
        Optional<Integer> cap = positive(options, "spark.cores.max").filter(any -> !local);
        int grown = dynamic
                ? Math.min(
                        cap.orElse(MOST_CORES),
                        times(
                                positive(options, "spark.dynamicAllocation.maxExecutors")
                                        .orElse(MOST_CORES),
                                perExecutor))
                : cap.orElse(cores);
        Optional<Integer> executors = options.count(Option.EXECUTORS.key(), 1, MOST_CORES);
        int count = executors.orElse(local || known.isEmpty() ? 1 : Math.max(1, cores / perExecutor));
        double tasks = executors.isPresent() || (local && (declared.isPresent() || known.isEmpty()))
                ? (double) cores / count
                : (double) known.orElse(LARGE_WORKER)
                        / positive(options, "spark.task.cpus").orElse(1);
        return new ClusterShape(cores, declared.orElse(Math.max(cores, grown)), count, Math.max(1, tasks));
    }

    static boolean isLocal(SessionOptions options) {
        return options.text("spark.master").orElse("").matches("local(\\[.*)?");
    }

    private static int times(int executors, int cores) {
        return (int) Math.min(MOST_CORES, (long) executors * cores);
    }

    private static Optional<Integer> positive(SessionOptions options, String key) {
        return options.count(key, 0, Integer.MAX_VALUE).filter(count -> count > 0);
    }
}
