package dev.stepwise.core.write;

import dev.stepwise.core.compile.ExpressionCompiler;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.plan.expr.SortKey;
import dev.stepwise.core.schema.ColumnNames;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.SparkSession;
import org.immutables.value.Value;

/** What a write does, in terms of the query's output. */
@Value.Immutable
public interface WriteRequest {
    /** What becomes of the data that is already there. */
    enum Operation {
        CREATE,
        APPEND,
        REPLACE_ALL,
        REPLACE_PARTITIONS,
        MERGE
    }

    /** The caller's file and line. */
    String site();

    List<Slot> output();

    @Value.Default
    default Operation operation() {
        return Operation.CREATE;
    }

    @Value.Default
    default long fileBytes() {
        return 128 << 20;
    }

    /** Positions in the output. */
    List<Integer> partitionBy();

    List<Integer> mergeKey();

    List<SortKey> orderInFiles();

    /** The test of the partitions that are replaced. */
    Optional<Expression> replaced();

    @Value.Default
    default boolean acceptsSlowRename() {
        return false;
    }

    /** Over a Dataset that has the output's columns under these names. */
    default Column compile(SparkSession spark, Expression expression, List<String> names) {
        return ExpressionCompiler.compile(
                spark, expression, slot -> ColumnNames.quoted(names.get(output().indexOf(slot))));
    }
}
