package dev.stepwise.core.catalyst;

import java.util.Arrays;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.RangePartitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.ENSURE_REQUIREMENTS$;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import scala.Option;

/** Makes exchanges, whose constructor has a further argument from Spark 4.3 on. */
final class Exchanges {
    private Exchanges() {}

    static SparkPlan required(Partitioning partitioning, SparkPlan child) {
        var constructor = ShuffleExchangeExec.class.getConstructors()[0];
        Object[] arguments = {partitioning, child, ENSURE_REQUIREMENTS$.MODULE$, Option.empty(), false};
        try {
            return (SparkPlan) constructor.newInstance(Arrays.copyOf(arguments, constructor.getParameterCount()));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("cannot construct an exchange", e);
        }
    }

    static SparkPlan withPartitions(SparkPlan exchange, int count) {
        Partitioning old = exchange.outputPartitioning();
        Partitioning changed = old instanceof HashPartitioning hash
                ? new HashPartitioning(hash.expressions(), count)
                : old instanceof RangePartitioning range ? new RangePartitioning(range.ordering(), count) : old;
        return Trees.with(exchange, "outputPartitioning", changed);
    }
}
