package dev.stepwise.core.engine;

import static java.util.stream.Collectors.toSet;

import dev.stepwise.core.catalyst.DatasetTraits;
import dev.stepwise.core.compile.Compiled;
import dev.stepwise.core.compile.SparkColumns;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.StepId;
import dev.stepwise.core.plan.Transform;
import dev.stepwise.core.plan.expr.Determinism;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.planner.property.RowOrder;
import dev.stepwise.core.session.Sessions;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.spark.sql.SparkSession;

/** Asks Spark how deterministic the user's Spark columns and transforms are. What cannot be asked about counts as not at all. */
record UserDeterminism(SparkSession spark) {

    /** With all that can be told before any transform has been called. */
    Step resolved(Step plan) {
        return Sessions.isRemote(spark)
                ? marked(plan, any -> true)
                : Plans.bottomUp(
                        plan, step -> RowOrder.readsPosition(step) ? step.mapExpressions(this::resolved) : step);
    }

    /**
     * The same object, unless compiling it has shown a transform to read the positions of its rows. A transform may run actions, so it is
     * not called just to be looked at.
     */
    Step resolved(Step plan, Compiled compiled) {
        Set<StepId> reading = compiled.transforms().stream()
                .filter(call -> !Sessions.isRemote(spark)
                        && DatasetTraits.positionReaders(call.output()) > DatasetTraits.positionReaders(call.input()))
                .map(Compiled.TransformCall::step)
                .collect(toSet());
        return reading.isEmpty() ? plan : marked(plan, reading::contains);
    }

    private static Step marked(Step plan, Predicate<StepId> reading) {
        return Plans.bottomUp(
                plan,
                step -> step instanceof Transform transform
                                && reading.test(step.label().id())
                        ? transform.readingPosition()
                        : step);
    }

    private Expression resolved(Expression expression) {
        Expression value = expression.isDeterministic() ? expression : expression.mapArguments(this::resolved);
        return value instanceof Expression.Apply call && call.operator() instanceof Operator.SparkColumn user
                ? new Operator.SparkColumn(user.function(), user.reads(), user.site(), determinism(user, call))
                        .of(call.type(), call.arguments())
                : value;
    }

    /** A function without a seed draws one each time that it is called, and so is never written the same way twice. */
    private Determinism determinism(Operator.SparkColumn user, Expression call) {
        DatasetTraits column = new DatasetTraits(SparkColumns.analysed(spark, user, call));
        if (column.isDeterministic()) {
            return Determinism.CLAIMED;
        }
        return column.computesTheSame(SparkColumns.analysed(spark, user, call))
                ? Determinism.NONE
                : Determinism.UNSEEDED;
    }
}
