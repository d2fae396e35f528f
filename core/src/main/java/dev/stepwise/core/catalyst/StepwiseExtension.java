package dev.stepwise.core.catalyst;

import dev.stepwise.core.catalyst.sql.Requests;
import dev.stepwise.core.catalyst.sql.TuningRule;
import dev.stepwise.core.log.Warnings;
import dev.stepwise.core.session.SparkVersions;
import org.apache.spark.package$;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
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
        extensions.injectPostHocResolutionRule(session -> new UninheritedTags(true));
        extensions.injectPlanNormalizationRule(Requests::new);
        extensions.injectPreCBORule(TuningRule::new);
        extensions.injectPreCBORule(session -> new UninheritedTags(false));
        extensions.injectResolutionRule(session -> new Fence.Resolution());
        extensions.injectPlannerStrategy(session -> new Fence.Planning());
        extensions.injectPlannerStrategy(session -> new MeasuredJoins(session));
        extensions.injectQueryPostPlannerStrategyRule(session -> new BroadcastGuards(warnings));
        extensions.injectQueryPostPlannerStrategyRule(session -> new Barriers.Raise(warnings));
        extensions.injectQueryStagePrepRule(session -> new Barriers.Lower(warnings));
        extensions.injectQueryStagePrepRule(session -> new PartitionCounts(warnings));
        extensions.injectQueryStagePrepRule(session -> new SkewSplits(warnings));
        extensions.injectQueryStageOptimizerRule(session -> new ShuffleReads(session, warnings));
        extensions.injectQueryStageOptimizerRule(session -> new RunAggregates(warnings));
        extensions.injectQueryStageOptimizerRule(session -> new SkipByKeys(warnings));
        SqlFunctions.register(extensions);
        return BoxedUnit.UNIT;
    }
}
