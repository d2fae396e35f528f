package dev.stepwise.core.profile;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaFutureAction;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;

/**
 * A job that only waits, for as long as the driver reads slow files. Spark can cancel nothing but jobs, so this is how
 * cancelling the caller's job group or tag reaches such a pre-pass.
 */
final class StandInJob {
    private static final long POLL_MILLIS = 50;

    private final JavaFutureAction<Void> job;

    private StandInJob(JavaFutureAction<Void> job) {
        this.job = job;
    }

    /** Empty where the caller has neither group nor tag by which to cancel. */
    static Optional<StandInJob> start(SparkSession spark, Duration atMost) {
        SparkContext context = spark.sparkContext();
        if (context.getLocalProperty("spark.jobGroup.id") == null
                && context.getJobTags().isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(new StandInJob(JavaSparkContext.fromSparkContext(context)
                .parallelize(new ArrayList<>(List.of(atMost.toMillis())), 1)
                .foreachAsync(millis -> {
                    for (long waited = 0;
                            waited < millis && !TaskContext.get().isInterrupted();
                            waited += POLL_MILLIS) {
                        Thread.sleep(POLL_MILLIS);
                    }
                })));
    }

    boolean isCancelled() {
        try {
            if (job.isDone()) {
                Uninterruptibles.getUninterruptibly(job);
            }
            return false;
        } catch (ExecutionException e) {
            return Budget.isCancellation(e);
        }
    }

    void dismiss() {
        job.cancel(true);
    }
}
