package dev.stepwise.core.catalyst;

import dev.stepwise.core.log.Warnings;
import dev.stepwise.core.plan.Setting;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.optimizer.BuildLeft$;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.internal.SQLConf;
import scala.collection.immutable.Seq;

/**
 * Lets AQE measure a side before it is broadcast, while the other side waits unshuffled. The side goes through a shuffle
 * of its own first; when that is done, {@link MeasuredJoins} confirms the broadcast or falls back to sort-merge.
 */
final class BroadcastGuards extends StepRule {
    private static final TreeNodeTag<Boolean> PROVISIONAL = new TreeNodeTag<>("stepwise.provisional");

    /**
     * AQE rejects a new plan that has more shuffles than the old. Falling back adds up to two, of the large side and of
     * the join's output, so two spare ones stand in until then. They are planned away before they can run.
     */
    private static final int SPARE_SHUFFLES = 2;

    BroadcastGuards(Warnings warnings) {
        super(warnings);
    }

    static void require(SparkPlan join) {
        join.setTagValue(PROVISIONAL, true);
    }

    @Override
    SparkPlan tune(SparkPlan plan) {
        return Trees.bottomUp(
                plan,
                node -> node instanceof BroadcastHashJoinExec join
                                && join.getTagValue(PROVISIONAL).isDefined()
                        ? guarded(join)
                        : node);
    }

    private static SparkPlan guarded(BroadcastHashJoinExec join) {
        boolean left = join.buildSide().equals(BuildLeft$.MODULE$);
        SparkPlan build = left ? join.left() : join.right();
        Seq<Expression> keys = left ? join.leftKeys() : join.rightKeys();
        int partitions = Tags.ofJoin(join)
                .flatMap(tag -> tag.settings().get(Setting.PARTITIONS))
                .orElse(SQLConf.get().numShufflePartitions());
        int shuffles = SPARE_SHUFFLES + (build instanceof ShuffleQueryStageExec ? 0 : 1);
        for (int i = 0; i < shuffles; i++) {
            build = Exchanges.required(new HashPartitioning(keys, partitions), build);
        }
        SparkPlan guarded =
                join.withNewChildren(Trees.seq(left ? List.of(build, join.right()) : List.of(join.left(), build)));
        guarded.unsetTagValue(PROVISIONAL);
        return guarded;
    }
}
