package dev.stepwise.core.catalyst;

import static java.util.Objects.requireNonNull;

import dev.stepwise.core.compile.ExpressionCompiler;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.schema.ColumnNames;
import dev.stepwise.core.schema.SparkTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.BindReferences;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.package$;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Evaluates expressions over sampled values on the driver, with Spark's meaning and without a job. */
public final class Interpreter {
    private Interpreter() {}

    /**
     * The expression's value for each row, as {@link PlainValues}; null where it fails.
     *
     * @param columns the values of each slot that the expression reads, of which there is at least one
     */
    public static List<@Nullable Object> evaluate(
            SparkSession spark, Expression expression, Map<Slot, List<@Nullable Object>> columns) {
        List<Slot> slots = List.copyOf(columns.keySet());
        String[] names = ColumnNames.positional(slots.size());
        StructType schema = new StructType();
        for (int i = 0; i < names.length; i++) {
            schema = schema.add(names[i], SparkTypes.of(slots.get(i).type()));
        }
        // Over an RDD, since the optimiser would fold the projection into an empty local table.
        LogicalPlan plan = spark.createDataFrame(
                        spark.sparkContext().emptyRDD(scala.reflect.ClassTag.<Row>apply(Row.class)), schema)
                .select(ExpressionCompiler.compile(
                        spark, expression, slot -> functions.col(names[slots.indexOf(slot)])))
                .queryExecution()
                .optimizedPlan();
        var bound = BindReferences.bindReference(
                plan.expressions().head(),
                package$.MODULE$.AttributeSeq(plan.collectLeaves().head().output()),
                false);
        List<List<@Nullable Object>> inputs =
                slots.stream().map(slot -> requireNonNull(columns.get(slot))).toList();
        GenericInternalRow row = new GenericInternalRow(slots.size());
        List<@Nullable Object> results = new ArrayList<>();
        for (int r = 0; r < inputs.get(0).size(); r++) {
            for (int c = 0; c < slots.size(); c++) {
                row.update(
                        c,
                        PlainValues.toCatalyst(
                                inputs.get(c).get(r), slots.get(c).type()));
            }
            try {
                results.add(PlainValues.toPlain(bound.eval(row)));
            } catch (RuntimeException failedForThisRow) {
                results.add(null);
            }
        }
        return results;
    }
}
