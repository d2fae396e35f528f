package dev.stepwise.core.catalyst;

import dev.stepwise.core.compile.StepTag;
import dev.stepwise.core.plan.JoinStrategy;
import dev.stepwise.core.plan.Setting;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.BROADCAST$;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.HintInfo;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.JoinHint;
import org.apache.spark.sql.catalyst.plans.logical.JoinStrategyHint;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.NO_BROADCAST_HASH$;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.SHUFFLE_HASH$;
import org.apache.spark.sql.catalyst.plans.logical.SHUFFLE_MERGE$;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.adaptive.BroadcastQueryStageExec;
import org.apache.spark.sql.execution.adaptive.LogicalQueryStage;
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec;
import org.apache.spark.sql.internal.SQLConf;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * Plans the joins whose strategy depends on a measured size. Each time AQE plans again, this works out the hints that
 * the sizes so far justify and hands the join to Spark's own strategy. The hints are never stored, so none is final.
 */
final class MeasuredJoins extends SparkStrategy {
    /** What a hash table adds to each row. */
    private static final int ENTRY_BYTES = 16;

    private final SparkSession session;

    MeasuredJoins(SparkSession session) {
        this.session = session;
    }

    @Override
    public Seq<SparkPlan> apply(LogicalPlan plan) {
        if (!(plan instanceof Join join)
                || join.condition().isEmpty()
                || isSettled(join.left(), join.hint().leftHint())
                || isSettled(join.right(), join.hint().rightHint())) {
            return Trees.seq(List.of());
        }
        return Tags.latest(Tags.in(join.condition().get()))
                .filter(tag -> SQLConf.get().adaptiveExecutionEnabled())
                .flatMap(tag -> tag.number(Setting.MEMORY_LIMIT)
                        .map(limit -> withinLimit(join, tag, limit))
                        .or(() -> tag.number(Setting.BROADCAST_THRESHOLD)
                                .map(threshold -> planned(
                                        join,
                                        byThreshold(join.left(), threshold),
                                        byThreshold(join.right(), threshold)))))
                .orElse(Trees.seq(List.of()));
    }

    /** Already broadcast, or under a hint that came with the user's own Dataset. */
    private static boolean isSettled(LogicalPlan side, Option<HintInfo> hint) {
        return (side instanceof LogicalQueryStage stage && stage.physicalPlan() instanceof BroadcastQueryStageExec)
                || hint.equals(hint(BROADCAST$.MODULE$))
                || hint.equals(hint(SHUFFLE_MERGE$.MODULE$));
    }

    private static Option<HintInfo> byThreshold(LogicalPlan side, long threshold) {
        // Until a side is measured Spark goes by its size on disk, for which the step's threshold would be too bold.
        long limit = side.stats().isRuntime()
                ? threshold
                : Math.min(threshold, SQLConf.get().autoBroadcastJoinThreshold());
        return hint(
                side.stats().sizeInBytes().toDouble() <= (double) limit
                        ? BROADCAST$.MODULE$
                        : NO_BROADCAST_HASH$.MODULE$);
    }

    private Seq<SparkPlan> withinLimit(Join join, StepTag tag, long limit) {
        JoinStrategy strategy = tag.strategy().orElseThrow();
        // Spark may have reordered the joins, so the side is found by its tag.
        boolean buildsLeft = Trees.list(join.left().output()).stream()
                .flatMap(Tags::in)
                .anyMatch(t -> t.ordinal() == tag.ordinal() && t.side() == strategy.side());
        LogicalPlan build = buildsLeft ? join.left() : join.right();
        Optional<ShuffleQueryStageExec> shuffled = Optional.of(build)
                .map(side -> side instanceof LogicalQueryStage s
                                && s.physicalPlan() instanceof ShuffleQueryStageExec stage
                                && stage.isMaterialized()
                        ? stage
                        : null);
        Statistics size = beforeNarrowing(build).stats();
        boolean fits = size.isRuntime()
                && bytes(size)
                                * (strategy.isHash()
                                        ? shuffled.map(stage -> taskShare(stage, tag))
                                                .orElse(1.0)
                                        : 1)
                        <= (double) limit;
        boolean provisional = strategy.isBroadcast() && !fits && shuffled.isEmpty();
        Option<HintInfo> hint = hint(
                !fits && !provisional
                        ? SHUFFLE_MERGE$.MODULE$
                        : strategy.isHash() ? SHUFFLE_HASH$.MODULE$ : BROADCAST$.MODULE$);
        Seq<SparkPlan> plans = planned(join, buildsLeft ? hint : Option.empty(), buildsLeft ? Option.empty() : hint);
        if (provisional) {
            Trees.list(plans).forEach(BroadcastGuards::require);
        }
        return plans;
    }

    /** Looks through what can only drop rows or columns. */
    private static LogicalPlan beforeNarrowing(LogicalPlan side) {
        boolean narrows = side instanceof Filter
                || (side instanceof Project project
                        && project.projectList()
                                .forall(column -> column instanceof Attribute
                                        || (column instanceof Alias alias && alias.child() instanceof Attribute)));
        return narrows ? beforeNarrowing(side.children().head()) : side;
    }

    private static double bytes(Statistics measured) {
        return measured.sizeInBytes().toDouble()
                + (measured.rowCount().isDefined() ? measured.rowCount().get().toDouble() * ENTRY_BYTES : 0);
    }

    /** The most of a stage that one task will read, with a margin for partitions that compress unevenly. */
    private static double taskShare(ShuffleQueryStageExec stage, StepTag tag) {
        long[] sizes = stage.mapStats().isDefined() ? stage.mapStats().get().bytesByPartitionId() : new long[0];
        SQLConf options = Tags.options(tag);
        long merged = options.coalesceShufflePartitionsEnabled()
                ? (Long) options.getConf(SQLConf.ADVISORY_PARTITION_SIZE_IN_BYTES())
                : 0;
        return Math.min(
                1,
                2.0
                        * Math.max(merged, Arrays.stream(sizes).max().orElse(0))
                        / (double) Math.max(1, Arrays.stream(sizes).sum()));
    }

    private Seq<SparkPlan> planned(Join join, Option<HintInfo> left, Option<HintInfo> right) {
        return session.sessionState()
                .planner()
                .JoinSelection()
                .apply(Trees.<LogicalPlan>with(join, "hint", new JoinHint(left, right)));
    }

    private static Option<HintInfo> hint(JoinStrategyHint strategy) {
        return Option.apply(new HintInfo(Option.apply(strategy)));
    }
}
