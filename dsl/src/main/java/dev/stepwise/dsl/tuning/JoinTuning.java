package dev.stepwise.dsl.tuning;

import static com.google.common.base.Preconditions.checkArgument;

import dev.stepwise.core.decision.JoinStrategy;
import dev.stepwise.core.plan.Setting;
import dev.stepwise.core.plan.Settings;

/** The options of a join. The right side is the source that is being joined; the left is all that came before it. */
public final class JoinTuning extends ShuffleTuning<JoinTuning> {
    /** No option set. */
    public static final JoinTuning NONE = new JoinTuning(Settings.NONE);

    private JoinTuning(Settings settings) {
        super(settings);
    }

    @Override
    JoinTuning holding(Settings other) {
        return new JoinTuning(other);
    }

    /** Broadcasts the right side, whatever its size. */
    public JoinTuning broadcast() {
        return with(Setting.JOIN, JoinStrategy.BROADCAST_RIGHT);
    }

    /** Of an inner join. */
    public JoinTuning broadcastLeft() {
        return with(Setting.JOIN, JoinStrategy.BROADCAST_LEFT);
    }

    /** Shuffles both sides and hashes the right one, each partition of which must fit in a task's memory. */
    public JoinTuning shuffledHash() {
        return with(Setting.JOIN, JoinStrategy.HASH_RIGHT);
    }

    public JoinTuning shuffledHashLeft() {
        return with(Setting.JOIN, JoinStrategy.HASH_LEFT);
    }

    public JoinTuning sortMerge() {
        return with(Setting.JOIN, JoinStrategy.SORT_MERGE);
    }

    /**
     * Follows a broadcast or a hash join. Its side is then measured first, and the join sorts instead if that side (of a hash join,
     * one task's share of it) takes more memory than this.
     */
    public JoinTuning memoryLimit(String size) {
        checkArgument(
                settings()
                        .strategy()
                        .filter(strategy -> strategy.isBroadcast() || strategy.isHash())
                        .isPresent(),
                "memoryLimit(...) must follow broadcast() or shuffledHash()");
        return with(Setting.MEMORY_LIMIT, bytes(size));
    }

    /** Leaves the strategy to AQE, under the session's broadcast threshold. */
    public JoinTuning adaptive() {
        return with(Setting.JOIN, JoinStrategy.ADAPTIVE);
    }

    /** Leaves the strategy to AQE, which broadcasts a side that it measures at no more than this. */
    public JoinTuning adaptive(String broadcastThreshold) {
        return adaptive().with(Setting.BROADCAST_THRESHOLD, bytes(broadcastThreshold));
    }

    /** Whether AQE splits this join's skewed partitions. */
    public JoinTuning skew(boolean enabled) {
        return with(Setting.SKEW, enabled);
    }

    /** A partition is skewed when it is this many times the median, and over the threshold. */
    public JoinTuning skewFactor(double factor) {
        checkArgument(factor >= 0, "a skew factor cannot be negative");
        return skew(true).with(Setting.SKEW_FACTOR, factor);
    }

    /** The compressed size that a skewed partition exceeds. */
    public JoinTuning skewThreshold(String size) {
        return skew(true).with(Setting.SKEW_THRESHOLD, bytes(size));
    }

    /** Whether to split even where the next step must then shuffle again. */
    public JoinTuning forceSplit(boolean force) {
        return (force ? skew(true) : this).with(Setting.FORCE_SPLIT, force);
    }

    /** Whether, once AQE has turned this join into a broadcast, each task reads its own map task's output. */
    public JoinTuning localShuffleReader(boolean enabled) {
        return with(Setting.LOCAL_READER, enabled);
    }
}
