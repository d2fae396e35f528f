package dev.stepwise.core.catalyst;

import dev.stepwise.core.catalyst.sql.Requests;
import dev.stepwise.core.catalyst.sql.TuningRule;
import dev.stepwise.core.catalyst.table.SmallDeltaTables;
import dev.stepwise.core.catalyst.table.Snapshots;
import dev.stepwise.core.log.Warnings;
import dev.stepwise.core.session.SparkVersions;
import java.util.List;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.spark.package$;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.execution.SparkPlan;
import scala.Function1;
import scala.collection.mutable.Buffer;
import scala.runtime.BoxedUnit;

/**
 * Tunes the queries that ask for it, and applies each step's options inside adaptive execution. Spark finds it through the service
 * loader, so it sees every query of a session, and leaves the others as they are.
 */
public final class StepwiseExtension implements SparkSessionExtensionsProvider {

    @Override
    public BoxedUnit apply(SparkSessionExtensions extensions) {
        if (!SparkVersions.isKnown(package$.MODULE$.SPARK_VERSION())) {
            return BoxedUnit.UNIT;
        }
        Warnings warnings = new Warnings();
        SmallDeltaTables smallTables = new SmallDeltaTables();
        extensions.injectPostHocResolutionRule(session -> new UninheritedTags(true));
        extensions.injectPlanNormalizationRule(Requests::new);
        // Delta gives each scan files of its own here, after which no two scans of a table are alike.
        StepwiseExtension.<LogicalPlan>runFirst(
                extensions,
                "preCBORules",
                List.of(TuningRule::new, session -> smallTables, session -> new Snapshots.OfDeltaInWrites()));
        extensions.injectPreCBORule(session -> new UninheritedTags(false));
        extensions.injectPreCBORule(session -> new NativeFailures());
        extensions.injectResolutionRule(session -> new Fence.Resolution());
        extensions.injectPlannerStrategy(session -> new Fence.Planning());
        extensions.injectPlannerStrategy(session -> new MeasuredJoins(session));
        extensions.injectQueryPostPlannerStrategyRule(session -> new BroadcastGuards(warnings));
        extensions.injectQueryPostPlannerStrategyRule(session -> new Barriers.Raise(warnings));
        // A native engine replaces Spark's operators here.
        StepwiseExtension.<SparkPlan>runFirst(
                extensions,
                "queryStagePrepRuleBuilders",
                List.of(
                        session -> new Barriers.Lower(warnings),
                        session -> new PartitionCounts(warnings),
                        session -> new SkewSplits(warnings),
                        session -> new SkipByKeys(warnings, /* beforeNativeEngine= */ true)));
        extensions.injectQueryStageOptimizerRule(session -> new ShuffleReads(session, warnings));
        extensions.injectQueryStageOptimizerRule(session -> new RunAggregates(warnings));
        extensions.injectQueryStageOptimizerRule(session -> new SkipByKeys(warnings, /* beforeNativeEngine= */ false));
        SqlFunctions.register(extensions);
        return BoxedUnit.UNIT;
    }

    /** Puts rules before those of other extensions, whatever the order of loading. Spark itself only appends. */
    @SuppressWarnings("unchecked")
    private static <T extends TreeNode<?>> void runFirst(
            SparkSessionExtensions extensions, String kind, List<Function1<SparkSession, Rule<T>>> rules) {
        try {
            ((Buffer<Function1<SparkSession, Rule<T>>>) FieldUtils.readField(extensions, kind, true))
                    .prependAll(Trees.seq(rules));
        } catch (IllegalAccessException e) {
            throw new LinkageError("cannot add to Spark's " + kind, e);
        }
    }
}
