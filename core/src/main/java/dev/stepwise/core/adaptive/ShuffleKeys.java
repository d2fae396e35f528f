package dev.stepwise.core.adaptive;

import dev.stepwise.core.compile.StepTag;
import dev.stepwise.core.log.Warnings;
import dev.stepwise.core.plan.Setting;
import dev.stepwise.core.session.Scala;
import dev.stepwise.core.spark.Trees;
import dev.stepwise.core.version.CaseClasses;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;

/** Has a step's last shuffle go by only some of its keys. Rows that agree in all keys agree in those too. */
final class ShuffleKeys extends StepRule {
    ShuffleKeys(Warnings warnings) {
        super(warnings);
    }

    @Override
    SparkPlan tune(SparkPlan plan) {
        SparkPlan keyed = topmost(plan);
        return keyed.fastEquals(plan) || !Trees.isValid(keyed) ? plan : keyed;
    }

    /** A distinct count shuffles by more than its keys before that, and keeps doing so. */
    private static SparkPlan topmost(SparkPlan node) {
        if (!(node instanceof ShuffleExchangeExec)) {
            return Trees.withChildren(node, ShuffleKeys::topmost);
        }
        return Tags.ofShuffle(node)
                .flatMap(tag -> tag.settings().get(Setting.SHUFFLED_BY))
                .filter(any -> node.outputPartitioning() instanceof HashPartitioning)
                .map(names -> {
                    HashPartitioning all = (HashPartitioning) node.outputPartitioning();
                    List<String> wanted =
                            Stream.of(names.split(",")).map(StepTag::columnOf).toList();
                    List<Expression> some = Scala.list(all.expressions()).stream()
                            .filter(key -> key instanceof Attribute column && wanted.contains(column.name()))
                            .toList();
                    return some.isEmpty()
                            ? node
                            : CaseClasses.with(
                                    node,
                                    "outputPartitioning",
                                    new HashPartitioning(Scala.seq(some), all.numPartitions()));
                })
                .orElse(node);
    }
}
