package dev.stepwise.core.engine;

import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import dev.stepwise.core.decision.Rewrite;
import dev.stepwise.core.plan.Setting;
import dev.stepwise.core.planner.cluster.Backend;
import dev.stepwise.core.planner.cluster.Environment;
import dev.stepwise.core.planner.cluster.ImmutableEnvironment;
import dev.stepwise.core.session.Option;
import dev.stepwise.core.session.SessionOptions;
import dev.stepwise.core.session.Sessions;
import dev.stepwise.core.spark.SessionState;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.network.util.ByteUnit;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

/** Works out the cluster's shape, and the limits that bind the planner, from a session. */
final class Environments {
    private static final long SPARKS_HEAP = 1L << 30;
    private static final long SPARKS_SPLIT = 128 << 20;

    private final SparkSession spark;
    private final Supplier<Integer> remoteCores = Suppliers.memoize(this::askForCores)::get;

    Environments(SparkSession spark) {
        this.spark = spark;
    }

    Environment of(SessionOptions options, boolean extensionLoaded, boolean mayRewrite) {
        boolean remote = Sessions.isRemote(spark);
        boolean local = ClusterShape.isLocal(options);
        ClusterShape cluster = ClusterShape.of(
                options,
                () -> remote ? remoteCores.get() : spark.sparkContext().defaultParallelism(),
                () -> remote ? Optional.empty() : SessionState.executorCores(spark));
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
                .cores(cluster.cores())
                .mostCores(cluster.mostCores())
                .executors(cluster.executors())
                .tasksPerExecutor(cluster.tasksPerExecutor())
                .memoryFraction(options.amount("spark.memory.fraction").orElse(Environment.DEFAULT_MEMORY_FRACTION))
                .sparksBroadcastThreshold(threshold)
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
                .backend(Backend.of(options::text))
                .offHeap(
                        options.size("spark.memory.offHeap.size", ByteUnit.BYTE).orElse(0L))
                .ansi(SessionOptions.isTrue(spark.conf().get("spark.sql.ansi.enabled")))
                .rewrites(mayRewrite && options.is(Option.REWRITES))
                .excludedRewrites(options.constants(Option.EXCLUDED_REWRITES, Rewrite.Kind.class))
                .fileSize(options.fileSize())
                .splitSize(
                        Stream.of("maxPartitionBytes", "minPartitionNum", "maxPartitionNum")
                                        .anyMatch(key -> options.text("spark.sql.files." + key)
                                                .isPresent())
                                ? OptionalLong.empty()
                                : OptionalLong.of(SPARKS_SPLIT))
                .coalescing(options.coalescing(cluster.cores()))
                .optionsOfJob(overrulable(options))
                .tinyInOneTask(options.is(Option.TINY_IN_ONE_TASK))
                .build();
    }

    private static Map<Setting<?>, String> overrulable(SessionOptions options) {
        Map<Setting<?>, String> keys = new HashMap<>(Map.of(
                Setting.PARTITIONS,
                "spark.sql.shuffle.partitions",
                Setting.JOIN,
                "spark.sql.autoBroadcastJoinThreshold"));
        Setting.ALL.forEach(setting -> setting.sparkOption().ifPresent(key -> keys.put(setting, key)));
        return Maps.transformValues(
                Maps.filterValues(keys, key -> options.text(key).isPresent()),
                key -> key + "=" + options.text(key).orElseThrow());
    }

    /** A range has as many partitions as the cluster's default parallelism. */
    private int askForCores() {
        return spark.range(ClusterShape.MOST_CORES)
                        .select(functions.spark_partition_id().as("partition"))
                        .select(functions.max("partition"))
                        .head()
                        .getInt(0)
                + 1;
    }
}
