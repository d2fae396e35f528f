package dev.stepwise.core.compile;

import dev.stepwise.core.plan.BloomSemiJoin;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.expr.Expression;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;

/** Compiles a {@link BloomSemiJoin} to a {@link BlockedBloomFilter}, which the executors build and a scalar subquery hands on. */
public final class BloomFilters {

    private BloomFilters() {}

    static Dataset<Row> filtered(
            BloomSemiJoin step, Dataset<Row> rows, Dataset<Row> keys, ExpressionCompiler expressions) {
        Column filter = keys.select(aggregate(step, expressions)).scalar();
        return rows.where(functions.call_function(BloomSemiJoin.TEST, filter, key(step, Join.Side.LEFT, expressions)));
    }

    /** Builds the filter from the right side's rows. */
    public static Column aggregate(BloomSemiJoin step, ExpressionCompiler expressions) {
        return functions
                .udaf(new BlockedBloomFilter(step.capacity()), Encoders.LONG())
                .apply(key(step, Join.Side.RIGHT, expressions));
    }

    /** A side's key as the long that the filter holds. */
    public static Column key(BloomSemiJoin step, Join.Side side, ExpressionCompiler expressions) {
        List<Expression> key = step.exact().keys(side);
        return key.size() == 1 && key.get(0).type().isInteger()
                ? expressions.compile(key.get(0)).cast(DataTypes.LongType)
                : functions.xxhash64(expressions.compile(key).toArray(Column[]::new));
    }
}
