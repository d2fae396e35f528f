package dev.stepwise.core.engine;

import com.google.common.base.Suppliers;
import dev.stepwise.core.planner.Environment;
import dev.stepwise.core.planner.ImmutableEnvironment;
import dev.stepwise.core.session.Option;
import dev.stepwise.core.session.SessionOptions;
import dev.stepwise.core.session.Sessions;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.network.util.ByteUnit;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

/** Works out the cluster's shape, and the limits that bind the planner, from a session. */
final class Environments {
    private static final long SPARKS_HEAP = 1L << 30;
    private static final int MOST_CORES = 1_000_000;

    private final SparkSession spark;
    private final Supplier<Integer> remoteCores = Suppliers.memoize(this::askForCores)::get;

    Environments(SparkSession spark) {
        this.spark = spark;
    }

    Environment of(SessionOptions options, boolean extensionLoaded, boolean mayRewrite) {
        boolean remote = Sessions.isRemote(spark);
        boolean local = options.text("spark.master").orElse("").matches("local(\\[.*)?");
        // Few executors may be up when a job starts, so the configured ones count.
        Optional<Integer> configured = local
                ? Optional.of(1)
                : positive(
                        options,
                        options.flag("spark.dynamicAllocation.enabled", false)
                                ? "spark.dynamicAllocation.maxExecutors"
                                : "spark.executor.instances");
        int perExecutor = positive(options, "spark.executor.cores").orElse(1);
        int cores = options.count(Option.CORES.key(), 1, MOST_CORES)
                .or(() -> local
                        ? Optional.empty()
                        : configured
                                .map(executors -> (int) Math.min(MOST_CORES, (long) executors * perExecutor))
                                .or(() -> positive(options, "spark.cores.max")))
                .orElseGet(
                        () -> remote ? remoteCores.get() : spark.sparkContext().defaultParallelism());
        long driver = remote
                ? options.size("spark.driver.memory", ByteUnit.MiB).orElse(SPARKS_HEAP)
                : Runtime.getRuntime().maxMemory();
        long executor = local
                ? driver
                : options.size("spark.executor.memory", ByteUnit.MiB).orElse(SPARKS_HEAP);
        long maxResult =
                options.size("spark.driver.maxResultSize", ByteUnit.BYTE).orElse(1L << 30);
        long threshold = options.size("spark.sql.autoBroadcastJoinThreshold", ByteUnit.BYTE)
                .orElse(Environment.DEFAULT_BROADCAST_THRESHOLD);
        return ImmutableEnvironment.builder()
                .cores(cores)
                .executors(options.count(Option.EXECUTORS.key(), 1, MOST_CORES)
                        .or(() -> configured)
                        .orElse(Math.max(1, cores / perExecutor)))
                .executorHeap(
                        options.size(Option.EXECUTOR_MEMORY.key(), ByteUnit.MiB).orElse(executor))
                .driverHeap(
                        options.size(Option.DRIVER_MEMORY.key(), ByteUnit.MiB).orElse(driver))
                .maxResultSize(maxResult > 0 ? maxResult : Long.MAX_VALUE)
                .broadcastThreshold(Math.min(
                        threshold,
                        options.size("spark.sql.adaptive.autoBroadcastJoinThreshold", ByteUnit.BYTE)
                                .orElse(threshold)))
                .advisorySize(options.size("spark.sql.adaptive.advisoryPartitionSizeInBytes", ByteUnit.BYTE)
                        .orElse(64L << 20))
                .adaptive(options.flag("spark.sql.adaptive.enabled", true) && extensionLoaded)
                .extension(extensionLoaded)
                .rewrites(mayRewrite && options.is(Option.REWRITES))
                .tinyInOneTask(options.is(Option.TINY_IN_ONE_TASK))
                .build();
    }

    private static Optional<Integer> positive(SessionOptions options, String key) {
        return options.count(key, 0, Integer.MAX_VALUE).filter(count -> count > 0);
    }

    /** A range has as many partitions as the cluster's default parallelism. */
    private int askForCores() {
        return spark.range(MOST_CORES)
                        .select(functions.spark_partition_id().as("partition"))
                        .select(functions.max("partition"))
                        .head()
                        .getInt(0)
                + 1;
    }
}
