package dev.stepwise.core.engine;

import dev.stepwise.core.catalyst.DatasetTraits;
import dev.stepwise.core.compile.UserFunctions;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Determinism;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.planner.property.RowOrder;
import dev.stepwise.core.session.Sessions;
import org.apache.spark.sql.SparkSession;

/** Asks Spark which of the user's Spark columns are deterministic. One that cannot be asked about stays unknown, and so counts as not. */
record SparkColumns(SparkSession spark) {
    Step resolved(Step plan) {
        return Sessions.isRemote(spark)
                ? plan
                : Plans.bottomUp(
                        plan, step -> RowOrder.readsPosition(step) ? step.mapExpressions(this::resolved) : step);
    }

    private Expression resolved(Expression expression) {
        Expression value = expression.isDeterministic() ? expression : expression.mapArguments(this::resolved);
        return value instanceof Expression.Apply call
                        && call.operator() instanceof Operator.SparkColumn user
                        && new DatasetTraits(UserFunctions.analysed(spark, user, call)).isDeterministic()
                ? new Operator.SparkColumn(user.function(), user.site(), Determinism.CLAIMED)
                        .of(call.type(), call.arguments())
                : value;
    }
}
