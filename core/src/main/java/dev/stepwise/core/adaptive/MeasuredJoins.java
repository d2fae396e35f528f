package dev.stepwise.core.adaptive;

import dev.stepwise.core.compile.StepTag;
import dev.stepwise.core.decision.JoinStrategy;
import dev.stepwise.core.plan.Join.Side;
import dev.stepwise.core.plan.Setting;
import dev.stepwise.core.session.Scala;
import dev.stepwise.core.spark.Nodes;
import dev.stepwise.core.table.TableVersions;
import dev.stepwise.core.version.CaseClasses;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.logical.BROADCAST$;
import org.apache.spark.sql.catalyst.plans.logical.HintInfo;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.JoinHint;
import org.apache.spark.sql.catalyst.plans.logical.JoinStrategyHint;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.NO_BROADCAST_HASH$;
import org.apache.spark.sql.catalyst.plans.logical.SHUFFLE_HASH$;
import org.apache.spark.sql.catalyst.plans.logical.SHUFFLE_MERGE$;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategies;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.adaptive.BroadcastQueryStageExec;
import org.apache.spark.sql.execution.adaptive.LogicalQueryStage;
import org.apache.spark.sql.internal.SQLConf;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * Plans the joins whose strategy depends on a measured size, or on what other queries are doing. Each time AQE plans again, this works
 * out the hints that are justified so far and hands the join to Spark's own strategy. The hints are never stored, so none is final.
 */
final class MeasuredJoins extends SparkStrategy {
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
            return Scala.seqOf();
        }
        boolean measures = SQLConf.get().adaptiveExecutionEnabled();
        return Tags.ofJoin(join)
                .flatMap(tag -> tag.settings().isConditional()
                        ? conditional(join, tag, measures)
                        : tag.settings()
                                .get(Setting.BROADCAST_THRESHOLD)
                                .filter(any -> measures)
                                .map(limit -> planned(
                                        join,
                                        // Spark warns of a hint for a side that it cannot broadcast.
                                        byThreshold(join.left(), tag, limit)
                                                .filter(any -> selection().canBuildBroadcastLeft(join.joinType())),
                                        byThreshold(join.right(), tag, limit)
                                                .filter(any -> selection().canBuildBroadcastRight(join.joinType())))))
                .orElse(Scala.seqOf());
    }

    /** Already broadcast, or under a hint that came with the user's own Dataset. */
    private static boolean isSettled(LogicalPlan side, Option<HintInfo> hint) {
        return (side instanceof LogicalQueryStage stage && stage.physicalPlan() instanceof BroadcastQueryStageExec)
                || hint.equals(hint(BROADCAST$.MODULE$))
                || hint.equals(hint(SHUFFLE_MERGE$.MODULE$));
    }

    private Option<HintInfo> byThreshold(LogicalPlan side, StepTag tag, long threshold) {
        double bytes = side.stats().sizeInBytes().toDouble();
        // Until a side is measured Spark goes by its size on disk, for which the step's threshold would be too bold.
        boolean small = bytes <= (double) Math.min(threshold, SQLConf.get().autoBroadcastJoinThreshold())
                || (side.stats().isRuntime()
                        && bytes <= (double) threshold
                        && new MeasuredSide(side)
                                .bytes()
                                .filter(measured -> hasRoom(side, tag, measured))
                                .isPresent());
        return hint(small ? BROADCAST$.MODULE$ : NO_BROADCAST_HASH$.MODULE$);
    }

    private Optional<Seq<SparkPlan>> conditional(Join join, StepTag tag, boolean measures) {
        JoinStrategy strategy = tag.settings().strategy().orElseThrow();
        // Spark may have reordered the joins, so the side is found by its tag.
        boolean buildsLeft = Tags.keyOf(join.left(), tag)
                .flatMap(key -> StepTag.in(key.metadata()))
                .filter(left -> left.side() == Side.builtBy(strategy))
                .isPresent();
        LogicalPlan build = buildsLeft ? join.left() : join.right();
        if (tag.settings().has(Setting.UNLESS_SPARK_BROADCASTS)
                && !build.stats().isRuntime()
                && selection().canBroadcastBySize(build, SQLConf.get())) {
            return Optional.empty();
        }
        MeasuredSide side = new MeasuredSide(build);
        boolean fits = strategy.isHash() ? fitsATask(side, tag) : mayBroadcast(side, tag, measures);
        if (!fits && !measures) {
            return Optional.empty();
        }
        if (!fits && side.bytes().isPresent() && !tag.explicit().contains(Setting.JOIN)) {
            return Optional.of(decidedAgain(join, tag, !buildsLeft));
        }
        boolean provisional = strategy.isBroadcast() && !fits && side.shuffle().isEmpty();
        Option<HintInfo> hint = hint(Nodes.hint(fits || provisional ? strategy : JoinStrategy.SORT_MERGE));
        Seq<SparkPlan> plans = planned(join, buildsLeft ? hint : Option.empty(), buildsLeft ? Option.empty() : hint);
        if (provisional) {
            Scala.list(plans).forEach(BroadcastGuards::require);
        }
        return Optional.of(plans);
    }

    /** The side that the planner meant to hold has proved too large, or found no room. The other may do, once it is measured too. */
    private Seq<SparkPlan> decidedAgain(Join join, StepTag tag, boolean otherIsLeft) {
        LogicalPlan other = otherIsLeft ? join.left() : join.right();
        long limit = tag.settings().get(Setting.MEMORY_LIMIT).orElse(0L);
        boolean hashes = tag.settings().strategy().orElseThrow().isHash();
        double threshold = (double) (hashes ? SQLConf.get().autoBroadcastJoinThreshold() : limit);
        Optional<Double> bytes = new MeasuredSide(other).bytes();
        JoinType type = join.joinType();
        JoinStrategyHint strategy = SHUFFLE_MERGE$.MODULE$;
        if ((otherIsLeft ? selection().canBuildBroadcastLeft(type) : selection().canBuildBroadcastRight(type))
                && bytes.filter(measured -> measured <= threshold && hasRoom(other, tag, measured))
                        .isPresent()) {
            strategy = BROADCAST$.MODULE$;
        } else if (hashes
                && (otherIsLeft
                        ? selection().canBuildShuffledHashJoinLeft(type)
                        : selection().canBuildShuffledHashJoinRight(type))
                && bytes.filter(measured -> measured <= (double) limit).isPresent()) {
            strategy = SHUFFLE_HASH$.MODULE$;
        }
        return planned(
                join, otherIsLeft ? hint(strategy) : Option.empty(), otherIsLeft ? Option.empty() : hint(strategy));
    }

    /** Only the user's own limit applies to an estimate of one task's share, which compression can make wrong. */
    private static boolean fitsATask(MeasuredSide side, StepTag tag) {
        double share = tag.explicit().contains(Setting.MEMORY_LIMIT) ? side.likelyTaskShare(Tags.options(tag)) : 1;
        return side.bytes().filter(bytes -> isWithinLimit(bytes * share, tag)).isPresent();
    }

    private boolean mayBroadcast(MeasuredSide side, StepTag tag, boolean measures) {
        // Room can be kept only for an action that is running. Any other plan waits for its measurement, by when it is.
        boolean running =
                !measures || BroadcastLedger.execution(session.sparkContext()).isPresent();
        return side.bytes()
                .filter(bytes -> isWithinLimit(bytes, tag))
                .or(() -> tag.settings()
                        .get(Setting.RESERVE)
                        .map(Long::doubleValue)
                        .filter(bound ->
                                (running || bound <= (double) SQLConf.get().autoBroadcastJoinThreshold())
                                        && isAsCounted(side, tag)))
                .filter(bytes -> hasRoom(side.plan(), tag, bytes))
                .isPresent();
    }

    /** No size on disk can tell that a bound still holds, since new rows may compress to almost nothing. */
    private boolean isAsCounted(MeasuredSide side, StepTag tag) {
        return tag.counted()
                .map(versions -> TableVersions.cover(session, side.plan(), Set.copyOf(versions)))
                .orElse(true);
    }

    private static boolean isWithinLimit(double bytes, StepTag tag) {
        return bytes <= (double) tag.settings().get(Setting.MEMORY_LIMIT).orElse(tag.broadcastLimit());
    }

    /** The user's own choice needs none, and neither does what Spark would broadcast by itself. */
    private boolean hasRoom(LogicalPlan side, StepTag tag, double bytes) {
        SparkContext context = session.sparkContext();
        return tag.explicit().contains(Setting.JOIN)
                || bytes <= (double) SQLConf.get().autoBroadcastJoinThreshold()
                || Tags.keyOf(side, tag)
                        .filter(key -> BroadcastLedger.of(context)
                                .admits(BroadcastLedger.execution(context), key.exprId(), bytes, (double)
                                        tag.broadcastBudget()))
                        .isPresent();
    }

    private Seq<SparkPlan> planned(Join join, Option<HintInfo> left, Option<HintInfo> right) {
        return selection().apply(CaseClasses.<LogicalPlan>with(join, "hint", new JoinHint(left, right)));
    }

    private SparkStrategies.JoinSelection$ selection() {
        return session.sessionState().planner().JoinSelection();
    }

    private static Option<HintInfo> hint(JoinStrategyHint strategy) {
        return Option.apply(new HintInfo(Option.apply(strategy)));
    }
}
