package dev.stepwise.core.compile;

import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.StepId;
import dev.stepwise.core.plan.expr.Slot;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * A plan and its Dataset.
 *
 * @param names what each slot is called in Spark's plan
 */
public record Compiled(Step plan, Dataset<Row> rows, Map<Slot, String> names, List<TransformCall> transforms) {
    /** What a user's transform was given, and what it made of that. */
    public record TransformCall(StepId step, Dataset<Row> input, Dataset<?> output) {}
}
