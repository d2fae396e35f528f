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
final class BloomFilters {

    private BloomFilters() {}

    static Dataset<Row> filtered(
            BloomSemiJoin step, Dataset<Row> rows, Dataset<Row> keys, ExpressionCompiler expressions) {
        Column filter = keys.select(functions
                        .udaf(new BlockedBloomFilter(step.capacity()), Encoders.LONG())
                        .apply(asLong(step.exact().keys(Join.Side.RIGHT), expressions)))
                .scalar();
        return rows.where(functions.call_function(
                BloomSemiJoin.TEST, filter, asLong(step.exact().keys(Join.Side.LEFT), expressions)));
    }

    private static Column asLong(List<Expression> key, ExpressionCompiler expressions) {
        return key.size() == 1 && key.get(0).type().isInteger()
                ? expressions.compile(key.get(0)).cast(DataTypes.LongType)
                : functions.xxhash64(expressions.compile(key).toArray(Column[]::new));
    }
}
