package dev.stepwise.core.catalyst;

import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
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

    /** A stream runs its micro-batches on a copy of the session in which AQE is off. This is the same rows on the given one. */
    public static Dataset<Row> moved(Dataset<?> rows, SparkSession spark) {
        return org.apache.spark.sql.classic.Dataset.ofRows(
                (org.apache.spark.sql.classic.SparkSession) spark,
                rows.queryExecution().analyzed());
    }
}
