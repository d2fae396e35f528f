package dev.stepwise.core.engine;

import com.google.common.base.Suppliers;
import dev.stepwise.core.explain.Explanation;
import dev.stepwise.core.report.Reporter;
import dev.stepwise.core.run.Execution;
import dev.stepwise.core.session.Sessions;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;

/** Explains one plan of a query, and takes each action that ends on it to the query's report, its history and the report folder. */
final class PlanObserver implements Consumer<Execution> {
    private final Tuned tuned;
    private final Runs runs;
    private final Optional<ReportFolder> folder;
    private final Supplier<Explanation> explanation;

    PlanObserver(SparkSession spark, Tuned tuned, Runs runs, Optional<ReportFolder> folder) {
        this.tuned = tuned;
        this.runs = runs;
        this.folder = folder;
        this.explanation = Suppliers.memoize(() -> Sessions.named(spark, Engine.PREPASS_JOB, tuned.explanation()))::get;
        // The samples are still there, and the listener's thread is not to read them again.
        if (folder.isPresent()) {
            var unused = explanation.get();
        }
    }

    Explanation explanation() {
        return explanation.get();
    }

    Duration planningTime() {
        return tuned.time();
    }

    Runs runs() {
        return runs;
    }

    @Override
    public void accept(Execution execution) {
        Runs.Ended action = new Runs.Ended(
                explanation,
                execution.written(),
                (explained, written) ->
                        new Reporter(tuned.plan(), explained, execution, tuned.cores()).report(tuned.time(), written));
        runs.ended(action);
        tuned.learner().accept(execution);
        folder.ifPresent(reports -> reports.add(action.report()));
    }
}
