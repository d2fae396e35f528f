package dev.stepwise.core.compile;

import dev.stepwise.core.plan.expr.Axis;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/** Computes an {@code Operator.Bin}. As a function of its own it keeps the sampled values out of Spark's printed plans. */
record BinFunction(Axis axis, int bins) implements UDF1<@Nullable Double, @Nullable Long> {
    Column of(Column position) {
        return functions.udf(this, DataTypes.LongType).withName("stepwise_bin").apply(position);
    }

    @Override
    public @Nullable Long call(@Nullable Double position) {
        return position == null ? null : (long) (axis.share(position) * bins);
    }
}
