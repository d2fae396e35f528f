package dev.stepwise.core.engine;

import dev.stepwise.core.explain.Explanation;
import dev.stepwise.core.planner.estimate.ResultProfile;
import dev.stepwise.core.session.Sessions;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * A query that is ready to run. One from SQL or a Dataset is planned only when it is asked about or run.
 *
 * @param planningTime the pre-pass and the planner together
 * @param estimates ends the pre-pass and gives what it knows of the result
 */
public record PreparedPlan(
        Dataset<Row> rows,
        Supplier<Explanation> explanation,
        Supplier<Duration> planningTime,
        Supplier<Optional<ResultProfile>> estimates,
        Runs runs,
        String jobName) {
    /** Runs an action so that its jobs carry the steps' names. */
    public <T> T run(Supplier<T> action) {
        return Sessions.named(rows.sparkSession(), jobName, action);
    }

    /** With its explanation made now. */
    public PreparedPlan explained() {
        Explanation made = explanation.get();
        return new PreparedPlan(rows, () -> made, planningTime, estimates, runs, jobName);
    }
}
