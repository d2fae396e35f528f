package dev.stepwise.core.watch;

import com.google.common.collect.Lists;
import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.BloomSemiJoin;
import dev.stepwise.core.plan.Boundary;
import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Limit;
import dev.stepwise.core.plan.Materialize;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Reuse;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Sorting;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.Transform;
import dev.stepwise.core.plan.Union;
import dev.stepwise.core.plan.Windowing;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.run.ShuffleRead;
import dev.stepwise.core.run.StepRun;
import dev.stepwise.core.session.Scala;
import dev.stepwise.core.spark.NativeOperators;
import dev.stepwise.core.spark.Trees;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.execution.EmptyRelationExec;
import org.apache.spark.sql.execution.ExpandExec;
import org.apache.spark.sql.execution.FlatMapGroupsInRWithArrowExec;
import org.apache.spark.sql.execution.GenerateExec;
import org.apache.spark.sql.execution.LocalTableScanExec;
import org.apache.spark.sql.execution.MapPartitionsInRWithArrowExec;
import org.apache.spark.sql.execution.ObjectProducerExec;
import org.apache.spark.sql.execution.SampleExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeLike;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.python.EvalPythonExec;
import org.apache.spark.sql.execution.window.WindowGroupLimitExec;
import org.jspecify.annotations.Nullable;

/** Reads each step's counts, shuffles and stages from the metrics of its operators. */
final class Measurements {
    /** As Spark and as DataFusion call it. */
    private static final List<String> ROWS = List.of("numOutputRows", "output_rows");

    private final Lineage lineage;
    private final Operators first;
    private final Operators last;
    private final List<StageLog> stages;
    private final Map<Step, Long> rows = new HashMap<>();
    private final Map<Step, Long> bytes = new HashMap<>();

    Measurements(Lineage lineage, Operators first, Operators last, List<StageLog> stages) {
        this.lineage = lineage;
        this.first = first;
        this.last = last;
        this.stages = stages;
    }

    /** {@code allAskedFor} says that the action neither failed nor could have stopped early. */
    Map<Step, StepRun> of(Step plan, boolean allAskedFor) {
        // An iterator, an RDD or a lazy checkpoint ends its action before the last stage runs.
        boolean toItsEnd = allAskedFor && hasRun(last.root());
        List<Step> steps = Plans.steps(plan);
        steps.forEach(step -> last.finisher(step).ifPresent(node -> count(step, node)));
        for (Step step : Lists.reverse(steps)) {
            // Spark merges the null tests that the planner has written out into the filter below, as it does its own.
            if (step instanceof Project
                    || (step instanceof Filter nullTests
                            && isNullTest(nullTests)
                            && nullTests.input() instanceof Filter)) {
                Stream.of(rows, bytes)
                        .forEach(known -> Optional.ofNullable(known.get(step))
                                .ifPresent(
                                        value -> known.putIfAbsent(step.inputs().get(0), value)));
            }
        }
        Set<Step> cutShort = cutShort(steps);
        for (Step step : steps) {
            // Spark tests such a filter as part of the join.
            if (step instanceof Filter filter
                    && last.finisher(step).isEmpty()
                    && Plans.belowProjections(filter.input()) instanceof Join join
                    && join.kind() == Join.Kind.INNER
                    && rows.containsKey(join)) {
                rows.putIfAbsent(step, rows.get(join));
                lineage.between(join, step).forEach(cutShort::add);
            }
        }
        steps.forEach(step -> derived(step).ifPresent(count -> rows.putIfAbsent(step, count)));
        Map<Step, StepRun> runs = new HashMap<>();
        for (Step step : steps) {
            runs.put(
                    step,
                    new StepRun(
                            optional(rows.get(step)),
                            optional(bytes.get(step)),
                            toItsEnd && !cutShort.contains(step) && !last.isPrefiltered(step),
                            first.strategy(step),
                            last.strategy(step),
                            shuffles(step),
                            stagesOf(step),
                            stagesOf(last.computing(step)).stream()
                                    .mapToInt(id -> id)
                                    .max(),
                            last.ranOnSpark(step)));
        }
        return Collections.unmodifiableMap(runs);
    }

    private static boolean isNullTest(Filter filter) {
        return filter.label().hidden()
                && Expressions.conjuncts(filter.condition()).stream().allMatch(test -> test.is(Scalar.IS_NOT_NULL));
    }

    private void count(Step step, SparkPlan node) {
        if (last.copies(step).size() > 1) {
            rows.put(
                    step,
                    last.copies(step).stream()
                            .mapToLong(copy -> rowsOf(copy).orElse(0L))
                            .sum());
            return;
        }
        if (!(step instanceof Scan) || lineage.isPlain(step)) {
            rowsOf(node).ifPresent(count -> rows.put(step, count));
        }
        if (step instanceof Filter
                || step instanceof BloomSemiJoin
                || (step instanceof Join join && join.spread().isPresent())) {
            return;
        }
        for (SparkPlan child : last.children(node)) {
            last.input(step, child)
                    .ifPresent(i -> countInput(step.inputs().get(i), last.feeders(child), step instanceof Join));
        }
    }

    private void countInput(Step input, List<SparkPlan> feeders, boolean ofJoin) {
        if (!ofJoin
                && feeders.stream()
                        .map(NativeOperators::original)
                        .anyMatch(node -> Trees.isAny(
                                node, BaseAggregateExec.class, ExpandExec.class, WindowGroupLimitExec.class))) {
            // What is shuffled is no longer the input's rows.
            return;
        }
        if (feeders.stream()
                .map(NativeOperators::original)
                .takeWhile(node -> !(node instanceof Exchange))
                .anyMatch(Measurements::makesRows)) {
            // The input's rows were made from what was shuffled, by an operator of no step.
            return;
        }
        feeders.stream()
                .map(node -> node instanceof ReusedExchangeExec reused ? reused.child() : node)
                .filter(Exchange.class::isInstance)
                .findFirst()
                .ifPresent(exchange -> {
                    metric(exchange, "shuffleRecordsWritten")
                            .or(() -> rowsOf(exchange))
                            .ifPresent(count -> rows.putIfAbsent(input, count));
                    // Of a broadcast, this is the memory set aside for its table: megabytes for a single row.
                    metric(exchange, "dataSize")
                            .filter(size -> exchange instanceof ShuffleExchangeLike)
                            .ifPresent(size -> bytes.put(input, size));
                });
    }

    private Optional<Long> derived(Step step) {
        List<Step> sources = step instanceof Reuse ? step.children() : step.inputs();
        List<Long> inputs = sources.stream()
                .flatMap(input -> Stream.ofNullable(rows.get(input)))
                .toList();
        if (inputs.isEmpty() || inputs.size() < sources.size()) {
            return Optional.empty();
        }
        long sum = inputs.stream().mapToLong(Long::longValue).sum();
        if (step instanceof Limit limit) {
            return Optional.of(Math.min(sum, limit.rows()));
        }
        return Optional.of(sum)
                .filter(count -> step instanceof Project
                        || step instanceof Sorting
                        || step instanceof Windowing
                        || step instanceof Materialize
                        || step instanceof Reuse
                        || step instanceof Union);
    }

    private Set<Step> cutShort(List<Step> steps) {
        Set<Step> cut = new HashSet<>();
        for (Step step : steps) {
            // A sort or an aggregate reads all of its input, whatever is taken of its output.
            if (lineage.upFrom(step)
                                    .skip(1)
                                    .filter(above -> above instanceof Limit
                                            || above instanceof Sorting
                                            || above instanceof Aggregate)
                                    .findFirst()
                                    .orElse(step)
                            instanceof Limit
                    && !(step instanceof Limit || step instanceof Sorting)) {
                cut.add(step);
            }
            if (step instanceof Transform || step instanceof Boundary) {
                // Spark may push the operator's own filters and limits into its input.
                step.inputs().forEach(input -> cut.addAll(Plans.ownSteps(input)));
            }
            if (step instanceof Filter filter && filter.input() instanceof Scan) {
                // The source skips what cannot pass.
                cut.add(filter.input());
            }
            step.expressions().stream()
                    .flatMap(value -> value.subqueries().stream())
                    .filter(subquery -> subquery.exists() || subquery.plan().isCorrelated())
                    .forEach(subquery -> cut.addAll(Plans.ownSteps(subquery.plan())));
        }
        return cut;
    }

    private List<ShuffleRead> shuffles(Step step) {
        return last.finisher(step).stream()
                .flatMap(node -> last.children(node).stream())
                .flatMap(child -> last.input(step, child).stream()
                        .boxed()
                        .flatMap(i -> ShuffleFacts.first(i, last.feeders(child)).stream()))
                .toList();
    }

    private List<Integer> stagesOf(Step step) {
        return stagesOf(last.finisher(step).stream()
                .flatMap(node -> Stream.concat(
                        Stream.of(node), last.children(node).stream().flatMap(child -> last.feeders(child).stream()))));
    }

    /** Whether the stage of this operator ran in this action. */
    private boolean hasRun(SparkPlan node) {
        return NativeOperators.original(node) instanceof EmptyRelationExec
                || NativeOperators.original(node) instanceof LocalTableScanExec
                || !stagesOf(Stream.of(node)).isEmpty()
                || last.children(node).stream().anyMatch(this::wasRead);
    }

    private boolean wasRead(SparkPlan node) {
        SparkPlan below = node instanceof ReusedExchangeExec reused ? reused.child() : node;
        if (below instanceof Exchange) {
            return Scala.list(below.metrics().get("recordsRead").toList()).stream()
                    .anyMatch(read ->
                            stages.stream().anyMatch(stage -> stage.total(read).isPresent()));
        }
        return hasRun(below);
    }

    private List<Integer> stagesOf(Stream<SparkPlan> operators) {
        List<SQLMetric> metrics = operators
                .flatMap(node -> Scala.list(node.metrics().values().toList()).stream())
                .toList();
        return stages.stream()
                .filter(stage ->
                        metrics.stream().anyMatch(metric -> stage.total(metric).isPresent()))
                .map(StageLog::id)
                .toList();
    }

    private Optional<Long> rowsOf(SparkPlan node) {
        return ROWS.stream().flatMap(name -> metric(node, name).stream()).findFirst();
    }

    /** The most that one stage counted, since a sort runs its input twice. What ran before this action has only its total. */
    private Optional<Long> metric(SparkPlan node, String name) {
        return Scala.optional(node.metrics().get(name)).stream()
                .map(metric -> stages.stream()
                        .flatMap(stage -> stage.total(metric).stream())
                        .max(Long::compare)
                        .orElseGet(metric::value))
                // Tasks leave out a count of zero, which is also what Spark resets a count to before an action skips
                // its stage.
                .filter(count -> count > 0 || hasRun(node))
                .findFirst();
    }

    private static OptionalLong optional(@Nullable Long value) {
        return value == null ? OptionalLong.empty() : OptionalLong.of(value);
    }

    private static boolean makesRows(SparkPlan node) {
        return Trees.isAny(
                        node,
                        GenerateExec.class,
                        SampleExec.class,
                        ObjectProducerExec.class,
                        FlatMapGroupsInRWithArrowExec.class,
                        MapPartitionsInRWithArrowExec.class)
                || node.getClass().getPackageName().startsWith(EvalPythonExec.class.getPackageName());
    }
}
