package dev.stepwise.core.catalyst;

import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;

/** What a session knows but its public API does not tell. */
public final class SessionState {
    private SessionState() {}

    /** With the session's own options applied. */
    public static Configuration hadoopConfiguration(SparkSession spark) {
        return spark.sessionState().newHadoopConf();
    }

    public static boolean hasExtension(SparkSession spark) {
        return Trees.list(spark.sessionState().adaptiveRulesHolder().queryStagePrepRules()).stream()
                .anyMatch(StepRule.class::isInstance);
    }
}
