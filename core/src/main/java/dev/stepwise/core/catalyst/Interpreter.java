package dev.stepwise.core.catalyst;

import static java.util.Objects.requireNonNull;

import dev.stepwise.core.compile.ExpressionCompiler;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Slot;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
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
    private Interpreter() {}

    /**
     * The expression's value for each of the given rows, as {@link PlainValues}; null for the others, and where it fails.
     *
     * @param all the slot of each of the source's columns
     * @param kept is shown each result, and may throw to end the evaluation
     * @param columns the values of each slot that the expression reads, of which there is at least one
     */
    public static List<@Nullable Object> evaluate(
            Dataset<Row> source,
            List<Slot> all,
            Expression expression,
            Map<Slot, List<@Nullable Object>> columns,
            BitSet rows,
            Consumer<@Nullable Object> kept) {
        List<Slot> slots = List.copyOf(columns.keySet());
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
        var bound = BindReferences.bindReference(
                plan.expressions().head(), package$.MODULE$.AttributeSeq(attributes), false);
        List<List<@Nullable Object>> inputs =
                slots.stream().map(slot -> requireNonNull(columns.get(slot))).toList();
        GenericInternalRow row = new GenericInternalRow(slots.size());
        List<@Nullable Object> results =
                new ArrayList<>(Collections.nCopies(inputs.get(0).size(), null));
        for (int r = rows.nextSetBit(0); r >= 0; r = rows.nextSetBit(r + 1)) {
            if (Thread.currentThread().isInterrupted()) {
                throw new CancellationException();
            }
            for (int c = 0; c < slots.size(); c++) {
                row.update(
                        c,
                        PlainValues.toCatalyst(
                                inputs.get(c).get(r), slots.get(c).type()));
            }
            try {
                results.set(r, PlainValues.toPlain(bound.eval(row)));
            } catch (RuntimeException failedForThisRow) {
                results.set(r, null);
            }
            kept.accept(results.get(r));
        }
        return results;
    }
}
