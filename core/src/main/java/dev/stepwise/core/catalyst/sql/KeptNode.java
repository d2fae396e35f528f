package dev.stepwise.core.catalyst.sql;

import dev.stepwise.core.catalyst.SessionState;
import dev.stepwise.core.catalyst.Tags;
import dev.stepwise.core.catalyst.Trees;
import dev.stepwise.core.compile.SparkParts;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.planning.ExtractEquiJoinKeys;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Sample;

/** The operator of a boundary, as Spark has it. */
record KeptNode(LogicalPlan node) implements SparkParts.Node {
    @Override
    public String name() {
        return node instanceof Join join
                ? join.joinType().toString().replaceAll("\\(.*|Join.*", "") + "Join"
                : node.nodeName();
    }

    @Override
    public boolean readsPosition() {
        return node instanceof Sample || node.expressions().exists(value -> !value.deterministic());
    }

    @Override
    public boolean testsEveryPair() {
        return node instanceof org.apache.spark.sql.catalyst.plans.logical.Join join
                && ExtractEquiJoinKeys.unapply(join).isEmpty();
    }

    @Override
    public boolean keepsRowCount() {
        return !Tags.areOn(node)
                && name().matches(
                                "Repartition.*|RebalancePartitions|Sort|Window|CollectMetrics|(Existence|LeftSingle)Join|.*EvalPython");
    }

    /** Over new inputs, which have the columns of the old ones by position. Without any it keeps its own. */
    LogicalPlan over(List<LogicalPlan> inputs) {
        return inputs.isEmpty()
                ? node
                : node.withNewChildren(Trees.seq(IntStream.range(0, inputs.size())
                        .mapToObj(i -> Nodes.restored(
                                inputs.get(i),
                                Trees.list(node.children().apply(i).output())))
                        .toList()));
    }

    @Override
    public Dataset<Row> over(SparkSession spark, List<Dataset<Row>> inputs) {
        return SessionState.dataset(
                spark,
                over(inputs.stream()
                        .map(input -> input.queryExecution().analyzed())
                        .toList()));
    }
}
