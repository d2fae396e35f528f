package dev.stepwise.core.catalyst.reader;

import dev.stepwise.core.adaptive.Tags;
import dev.stepwise.core.compile.SparkParts;
import dev.stepwise.core.plan.Boundary;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.session.Scala;
import dev.stepwise.core.spark.Nodes;
import dev.stepwise.core.spark.SessionState;
import dev.stepwise.core.spark.Trees;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CollectionGenerator;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.JsonTuple;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.Stack;
import org.apache.spark.sql.catalyst.planning.ExtractEquiJoinKeys;
import org.apache.spark.sql.catalyst.plans.ExistenceJoin;
import org.apache.spark.sql.catalyst.plans.LeftSingle$;
import org.apache.spark.sql.catalyst.plans.logical.BaseEvalPython;
import org.apache.spark.sql.catalyst.plans.logical.CollectMetrics;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.RebalancePartitions;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionOperation;
import org.apache.spark.sql.catalyst.plans.logical.Sample;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.plans.physical.RangePartitioning;

/** The operator of a boundary, as Spark has it. */
public record KeptNode(LogicalPlan node) implements SparkParts.Node {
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
        return node instanceof Join join && ExtractEquiJoinKeys.unapply(join).isEmpty();
    }

    @Override
    public boolean keepsRowCount() {
        return !Tags.areOn(node)
                && (node instanceof Join join
                        ? Trees.isAny(join.joinType(), ExistenceJoin.class, LeftSingle$.class)
                        : Trees.isAny(
                                        node,
                                        RepartitionOperation.class,
                                        RebalancePartitions.class,
                                        Sort.class,
                                        Window.class,
                                        CollectMetrics.class,
                                        BaseEvalPython.class)
                                || (node instanceof Generate generate && generate.generator() instanceof JsonTuple));
    }

    @Override
    public Boundary.Flow flow() {
        boolean scatters = node instanceof RebalancePartitions
                || (node instanceof RepartitionOperation shuffle
                        && shuffle.shuffle()
                        && shuffle.numPartitions() > 1
                        && !(shuffle.partitioning() instanceof RangePartitioning));
        return scatters
                ? Boundary.Flow.SCATTERS
                : node instanceof Generate
                        ? Boundary.Flow.GENERATES
                        : node instanceof CollectMetrics ? Boundary.Flow.OBSERVES : Boundary.Flow.UNKNOWN;
    }

    @Override
    public Map<Integer, Integer> passedOn() {
        if (!keepsRowCount() && !(node instanceof Generate)) {
            return Map.of();
        }
        List<ExprId> input = Scala.list(node.children().head().output()).stream()
                .map(Attribute::exprId)
                .toList();
        List<Attribute> output = Scala.list(node.output());
        return IntStream.range(0, output.size())
                .boxed()
                .filter(i -> input.contains(output.get(i).exprId()))
                .collect(Collectors.toMap(
                        i -> i, i -> input.indexOf(output.get(i).exprId())));
    }

    @Override
    public Optional<Expression> generatedList(Step input) {
        if (!(node instanceof Generate generate)) {
            return Optional.empty();
        }
        var generator = (org.apache.spark.sql.catalyst.expressions.Expression) generate.generator();
        if (generator instanceof Stack rows && rows.children().head().eval(null) instanceof Integer count) {
            return Optional.of(Scalar.LIST.of(
                    new Type.ListOf(Type.Atom.BOOLEAN, false), Collections.nCopies(count, Expressions.TRUE)));
        }
        return Optional.of(generator)
                .filter(own -> own instanceof CollectionGenerator && !own.exists(PlanExpression.class::isInstance))
                .map(own -> new ExpressionReader(
                                ReadRows.of(input, Scala.list(generate.child().output())), subquery -> {
                                    throw new Unreadable();
                                })
                        .read(own.children().head()));
    }

    /** Over new inputs, which have the columns of the old ones by position. Without any it keeps its own. */
    public LogicalPlan over(List<LogicalPlan> inputs) {
        return inputs.isEmpty()
                ? node
                : node.withNewChildren(Scala.seq(IntStream.range(0, inputs.size())
                        .mapToObj(i -> Nodes.restored(
                                inputs.get(i),
                                Scala.list(node.children().apply(i).output())))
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
