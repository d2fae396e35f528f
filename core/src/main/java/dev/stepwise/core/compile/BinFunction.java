package dev.stepwise.core.compile;

import dev.stepwise.core.plan.expr.Axis;
import java.io.Serializable;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.expressions.SparkUserDefinedFunction;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;
import scala.Function1;
import scala.Option;
import scala.collection.immutable.List$;

/** Computes an {@code Operator.Bin}. As a function of its own it keeps the sampled values out of Spark's printed plans. */
record BinFunction(Axis axis, int bins) implements Function1<@Nullable Double, @Nullable Long>, Serializable {
    /** Spark would wrap a Java function anew each time, and then not see that two subqueries which call it are the same. */
    Column of(Column position) {
        return new SparkUserDefinedFunction(
                        this,
                        DataTypes.LongType,
                        List$.MODULE$.empty(),
                        Option.empty(),
                        Option.apply("stepwise_bin"),
                        true,
                        true)
                .apply(position);
    }

    @Override
    public @Nullable Long apply(@Nullable Double position) {
        return position == null ? null : (long) (axis.share(position) * bins);
    }
}
