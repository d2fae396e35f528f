package dev.stepwise.dsl.tuning;

import static com.google.common.base.Preconditions.checkArgument;

import dev.stepwise.core.plan.Setting;
import dev.stepwise.core.plan.Settings;
import org.apache.spark.network.util.JavaUtils;

/**
 * The options of any step that shuffles. Each method returns a new value. Sizes are written as Spark writes them:
 * {@code "512k"}, {@code "64m"}, {@code "1g"}.
 */
public abstract class ShuffleTuning<S> {
    private final Settings settings;

    ShuffleTuning(Settings settings) {
        this.settings = settings;
    }

    abstract S holding(Settings other);

    final Settings settings() {
        return settings;
    }

    /** How many partitions the shuffle writes, before AQE merges any. */
    public final S partitions(int count) {
        return with(Setting.PARTITIONS, positive(count));
    }

    /** The size that AQE merges partitions up to, and splits a skewed one down to. */
    public final S advisorySize(String size) {
        return with(Setting.ADVISORY_SIZE, bytes(size));
    }

    /** How few partitions AQE may merge down to. */
    public final S minPartitions(int count) {
        return with(Setting.MIN_PARTITIONS, positive(count));
    }

    /** Whether a partition for each core matters more than reaching the advisory size. */
    public final S parallelismFirst(boolean first) {
        return with(Setting.PARALLELISM_FIRST, first);
    }

    /** Whether AQE merges small partitions at all. */
    public final S coalesce(boolean enabled) {
        return with(Setting.COALESCE, enabled);
    }

    /** Keeps this step as it is written. Any other tuning does that too. */
    public final S noRewrites() {
        return with(Setting.REWRITES, false);
    }

    final <T> S with(Setting<T> setting, T value) {
        return holding(settings.with(setting, value));
    }

    private static int positive(int count) {
        checkArgument(count > 0, "a number of partitions must be positive");
        return count;
    }

    static long bytes(String size) {
        long bytes = JavaUtils.byteStringAsBytes(size);
        checkArgument(bytes > 0, "a size must be positive");
        return bytes;
    }
}
