package dev.stepwise.core.engine;

import static com.google.common.base.Preconditions.checkArgument;

import dev.stepwise.core.QueryException;
import dev.stepwise.core.planner.Environment;
import dev.stepwise.core.planner.ImmutableEnvironment;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.sql.SparkSession;

/** Reads Stepwise's options and the cluster's shape from a session. It never writes to it. */
record SessionOptions(SparkSession spark) {
    private static final String PREFIX = "spark.stepwise.";

    boolean enabled() {
        return flag(PREFIX + "enabled", true);
    }

    boolean mayProbe() {
        return flag(PREFIX + "prepass.probe", true);
    }

    Duration prepassBudget() {
        return Duration.ofMillis(option(PREFIX + "prepass.budget", "a time such as 5s", JavaUtils::timeStringAsMs)
                .orElse(10_000L));
    }

    private boolean adaptive() {
        return flag("spark.sql.adaptive.enabled", true);
    }

    Environment environment(boolean extensionLoaded, boolean mayRewrite) {
        boolean local = spark.sparkContext().isLocal();
        // Few executors may be up when a job starts, so the configured ones count.
        Optional<Integer> configured = local
                ? Optional.of(1)
                : count(
                        flag("spark.dynamicAllocation.enabled", false)
                                ? "spark.dynamicAllocation.maxExecutors"
                                : "spark.executor.instances");
        int perExecutor = count("spark.executor.cores").orElse(1);
        int cores = count(PREFIX + "cluster.cores")
                .or(() -> local
                        ? Optional.empty()
                        : configured
                                .map(executors -> (int) Math.min(1_000_000, (long) executors * perExecutor))
                                .or(() -> count("spark.cores.max")))
                .orElse(spark.sparkContext().defaultParallelism());
        long driver = size(PREFIX + "cluster.driverMemory")
                .orElse(Runtime.getRuntime().maxMemory());
        long executor = local
                ? Runtime.getRuntime().maxMemory()
                : (long) spark.sparkContext().executorMemory() << 20;
        long maxResult = size("spark.driver.maxResultSize").orElse(1L << 30);
        long threshold = size("spark.sql.autoBroadcastJoinThreshold").orElse(Environment.DEFAULT_BROADCAST_THRESHOLD);
        return ImmutableEnvironment.builder()
                .cores(cores)
                .executors(count(PREFIX + "cluster.executors")
                        .or(() -> configured)
                        .orElse(Math.max(1, cores / perExecutor)))
                .executorHeap(size(PREFIX + "cluster.executorMemory").orElse(executor))
                .driverHeap(driver)
                .maxResultSize(maxResult > 0 ? maxResult : Long.MAX_VALUE)
                .broadcastThreshold(Math.min(
                        threshold,
                        size("spark.sql.adaptive.autoBroadcastJoinThreshold").orElse(threshold)))
                .advisorySize(
                        size("spark.sql.adaptive.advisoryPartitionSizeInBytes").orElse(64L << 20))
                .adaptive(adaptive() && extensionLoaded)
                .extension(extensionLoaded)
                .rewrites(mayRewrite && flag(PREFIX + "rewrites", true))
                .build();
    }

    private boolean flag(String key, boolean otherwise) {
        return option(key, "true or false", text -> {
                    checkArgument(text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false"));
                    return Boolean.valueOf(text);
                })
                .orElse(otherwise);
    }

    private Optional<Integer> count(String key) {
        return option(key, "a whole number", Integer::valueOf).filter(count -> count > 0);
    }

    private Optional<Long> size(String key) {
        return option(key, "a size such as 4g", text -> text.startsWith("-") ? -1 : JavaUtils.byteStringAsBytes(text));
    }

    private <T> Optional<T> option(String key, String expected, Function<String, T> parser) {
        Optional<String> text = Optional.ofNullable(spark.conf().get(key, null)).map(String::strip);
        try {
            return text.map(parser);
        } catch (IllegalArgumentException e) {
            throw new QueryException(key + " is '" + text.orElse("") + "' but must be " + expected, e);
        }
    }
}
