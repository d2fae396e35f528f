package dev.stepwise.core.catalyst.watch;

import com.google.common.collect.Sets;
import dev.stepwise.core.catalyst.Trees;
import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Sieve;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Slot;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** Which step made each of Spark's columns, and how the steps stand to each other. Spark's optimiser keeps a column's id. */
@SuppressWarnings("ReferenceEquality")
final class Lineage {
    private final IdentityHashMap<Step, Step> parents = new IdentityHashMap<>();
    private final Map<String, Step> byName = new HashMap<>();
    private final Map<ExprId, Step> byId = new HashMap<>();
    private final Set<Step> plainScans = Sets.newIdentityHashSet();

    Lineage(Step plan, Map<Slot, String> names, LogicalPlan analysed) {
        for (Step step : Plans.steps(plan)) {
            Plans.concat(step.inputs(), step.subqueries()).forEach(part -> parents.put(part, step));
            step.output().stream()
                    .filter(names::containsKey)
                    .forEach(slot -> byName.putIfAbsent(names.get(slot), step));
        }
        Trees.list(analysed.output()).forEach(column -> byId.put(column.exprId(), plan));
        trace(analysed);
    }

    private void trace(LogicalPlan node) {
        List<Attribute> output = Trees.list(node.output());
        if (!output.isEmpty()
                && byName.get(output.get(0).name()) instanceof Scan scan
                && bringsIn(node, output.get(0).name())) {
            SparkPlans.logical(node)
                    .forEach(part -> Trees.list(part.output()).forEach(column -> byId.put(column.exprId(), scan)));
            if (SparkPlans.logical(node)
                    .allMatch(part ->
                            part.children().isEmpty() || part.nodeName().matches("Project|SubqueryAlias|View"))) {
                plainScans.add(scan);
            }
            return;
        }
        output.stream()
                .filter(column -> byName.containsKey(column.name()))
                .forEach(column -> byId.put(column.exprId(), byName.get(column.name())));
        Plans.concat(Trees.list(node.children()), Trees.list(node.subqueries())).forEach(this::trace);
    }

    private static boolean bringsIn(LogicalPlan node, String name) {
        return Trees.list(node.children()).stream()
                .noneMatch(
                        child -> child.output().exists(column -> column.name().equals(name)));
    }

    /** Whether the scan's rows are just those that one of Spark's sources gives. */
    boolean isPlain(Step scan) {
        return plainScans.contains(scan);
    }

    /** The lowest step that has all of these columns made, as far as they are the query's. */
    Optional<Step> maker(List<Attribute> columns) {
        return common(columns.stream().flatMap(column -> Stream.ofNullable(byId.get(column.exprId()))));
    }

    /** The lowest step that is at or above all of these. */
    Optional<Step> common(Stream<Step> steps) {
        return steps.reduce((a, b) -> a == b
                ? a
                : upFrom(a).filter(above -> isAtOrAbove(above, b)).findFirst().orElseThrow());
    }

    /** The step, and those above it in turn. */
    Stream<Step> upFrom(Step step) {
        return Stream.iterate(step, Objects::nonNull, parents::get);
    }

    /** From one step up to another, without that one. */
    Stream<Step> between(Step low, Step high) {
        return upFrom(low).takeWhile(step -> step != high);
    }

    boolean isAtOrAbove(Step high, Step low) {
        return upFrom(low).anyMatch(step -> step == high);
    }

    /** The position of the input of {@code step} that holds the other. */
    OptionalInt inputHolding(Step step, Step below) {
        return IntStream.range(0, step.inputs().size())
                .filter(i -> isAtOrAbove(step.inputs().get(i), below))
                .findFirst();
    }

    /** The step itself, and those above it that work on each of its rows alone. */
    List<Step> rowByRowFrom(Step step) {
        return upFrom(step)
                .takeWhile(above -> above == step
                        || ((above instanceof Project || above instanceof Filter || above instanceof Sieve)
                                && inputHolding(above, step).orElse(1) == 0))
                .toList();
    }
}
