package dev.stepwise.core.catalyst;

import dev.stepwise.core.compile.ExpressionCompiler;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Slot;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.IntFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.BindReferences;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.package$;
import org.apache.spark.sql.catalyst.optimizer.ConstantFolding$;
import org.apache.spark.sql.catalyst.optimizer.LikeSimplification$;
import org.apache.spark.sql.catalyst.optimizer.OptimizeIn$;
import org.apache.spark.sql.catalyst.optimizer.ReplaceExpressions$;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;

/** Evaluates expressions over sampled values on the driver, with Spark's meaning and without a job. */
public final class Interpreter {
    private final List<Slot> slots;
    private final org.apache.spark.sql.catalyst.expressions.Expression bound;
    private final GenericInternalRow row;

    /**
     * Analyses the expression.
     *
     * @param all the slot of each of the source's columns
     * @param slots those that the expression reads
     */
    public Interpreter(Dataset<Row> source, List<Slot> all, Expression expression, List<Slot> slots) {
        String[] names = source.columns();
        LogicalPlan analysed = source.select(ExpressionCompiler.compile(
                        source.sparkSession(), expression, slot -> functions.col(names[all.indexOf(slot)])))
                .queryExecution()
                .analyzed();
        var attributes = Trees.seq(slots.stream()
                .map(slot -> analysed.children().head().output().apply(all.indexOf(slot)))
                .toList());
        // The whole optimiser would take longer than the evaluation.
        LogicalPlan plan = analysed.withNewChildren(Trees.seq(List.<LogicalPlan>of(new OneRowRelation())));
        for (Rule<LogicalPlan> rule : List.of(
                ReplaceExpressions$.MODULE$,
                ConstantFolding$.MODULE$,
                OptimizeIn$.MODULE$,
                LikeSimplification$.MODULE$)) {
            plan = rule.apply(plan);
        }
        this.slots = slots;
        this.bound = BindReferences.bindReference(
                plan.expressions().head(), package$.MODULE$.AttributeSeq(attributes), false);
        this.row = new GenericInternalRow(slots.size());
    }

    /** From the {@link PlainValues} of the slots, by position; null where it fails. */
    public @Nullable Object evaluate(IntFunction<@Nullable Object> values) {
        if (Thread.currentThread().isInterrupted()) {
            throw new CancellationException();
        }
        for (int c = 0; c < slots.size(); c++) {
            row.update(c, PlainValues.toCatalyst(values.apply(c), slots.get(c).type()));
        }
        try {
            return PlainValues.toPlain(bound.eval(row));
        } catch (RuntimeException failedForThisRow) {
            return null;
        }
    }
}
