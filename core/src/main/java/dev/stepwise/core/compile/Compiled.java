package dev.stepwise.core.compile;

import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Slot;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * A plan and its Dataset.
 *
 * @param names what each slot is called in Spark's plan
 */
public record Compiled(Step plan, Dataset<Row> rows, Map<Slot, String> names) {}
