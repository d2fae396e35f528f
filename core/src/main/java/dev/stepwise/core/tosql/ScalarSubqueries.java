package dev.stepwise.core.tosql;

import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.plan.expr.Scalar;
import java.util.List;

/** A plan has a scalar subquery without an aggregate as two: a checked count of its rows, and their maximum. SQL needs only one. */
final class ScalarSubqueries {

    private ScalarSubqueries() {}

    static Step plain(Step query) {
        return Plans.bottomUp(
                query, step -> step.subqueries().isEmpty() ? step : step.mapExpressions(ScalarSubqueries::plain));
    }

    private static Expression plain(Expression expression) {
        if (expression.is(Scalar.CASE)
                && expression.argument(0) instanceof Expression.Apply test
                && test.operator() instanceof Operator.Checked checked
                && checked.message().endsWith(Operator.Checked.MANY_ROWS)
                && expression.argument(1) instanceof Expression.Subquery subquery
                && Selects.original(subquery.plan()) instanceof Project result
                && result.input() instanceof Aggregate maximum) {
            Expression value = maximum.calls().get(0).value().argument(0);
            return subquery.withPlan(new Project(result.label(), maximum.input(), List.of(Output.of(value))));
        }
        return expression.subqueries().isEmpty() ? expression : expression.mapArguments(ScalarSubqueries::plain);
    }
}
