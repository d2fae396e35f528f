package dev.stepwise.dsl;

import dev.stepwise.core.QueryException;
import dev.stepwise.core.catalyst.RowEncoders;
import dev.stepwise.core.engine.PreparedPlan;
import dev.stepwise.core.explain.Explanation;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.report.Report;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** A query that is checked and planned. Nothing runs until its rows are asked for. */
public final class Prepared<R> {
    private final PreparedPlan plan;
    private final Type.Struct row;

    Prepared(PreparedPlan plan, Type.Struct row) {
        this.plan = plan;
        this.row = row;
    }

    /** An ordinary Dataset. Its tuning holds whenever it is run, and whatever is built on it. */
    public Dataset<Row> dataFrame() {
        return plan.rows();
    }

    public Dataset<R> dataset() {
        return plan.rows().as(RowEncoders.<R>of(row));
    }

    /** Runs the query. Data that breaks its declaration gives a {@link QueryException}. */
    public List<R> list() {
        return RunFailures.explained(() -> Collections.unmodifiableList(plan.run(dataset()::collectAsList)));
    }

    /** Each step with its estimates, decision and reason. */
    public Explanation explain() {
        return plan.explanation().get();
    }

    /**
     * What each step did in the last action: {@link #list}, or any on the Dataset or on one that is built on it.
     *
     * @throws QueryException if no action has ended
     */
    public Report report() {
        return report(Duration.ZERO);
    }

    /** The same, but if no action has ended it waits this long for one, which another thread may be running. */
    public Report report(Duration timeout) {
        return plan.runs().report(timeout);
    }

    /** What the pre-pass and the planner took together. */
    public Duration planningTime() {
        return plan.planningTime();
    }
}
