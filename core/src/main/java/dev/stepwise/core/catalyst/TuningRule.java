package dev.stepwise.core.catalyst;

import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.AppendData;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OverwriteByExpression;
import org.apache.spark.sql.catalyst.plans.logical.OverwritePartitionsDynamic;
import org.apache.spark.sql.catalyst.plans.logical.Subquery;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.command.DataWritingCommand;

/** Hands a query that {@link Requests} has marked to its request, at the point where Spark's own cost-based rules would begin. */
public final class TuningRule extends Rule<LogicalPlan> {
    private final SparkSession spark;

    public TuningRule(SparkSession spark) {
        this.spark = spark;
    }

    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        // A subquery is optimised first, by itself, and then tuned with the query that it is in.
        if (plan instanceof Subquery) {
            return plan;
        }
        return Requests.of(spark)
                .take(plan)
                .map(mark -> isPlainWrite(plan)
                        ? tuned(plan, plan.children().head(), mark)
                        : plan.exists(Command.class::isInstance) ? plan : tuned(plan, plan, mark))
                .orElse(plan);
    }

    /** Spark plans an update, a merge or a delete by the shape of its query, which must therefore stay. */
    private static boolean isPlainWrite(LogicalPlan plan) {
        return plan instanceof DataWritingCommand
                || plan instanceof AppendData
                || plan instanceof OverwriteByExpression
                || plan instanceof OverwritePartitionsDynamic;
    }

    private LogicalPlan tuned(LogicalPlan statement, LogicalPlan query, Requests.Mark mark) {
        return mark.request
                .tune(new SparkQuery(spark, statement, query, mark.analysed, mark.marked))
                .map(replacement -> replacement.in(statement))
                .orElse(statement);
    }
}
