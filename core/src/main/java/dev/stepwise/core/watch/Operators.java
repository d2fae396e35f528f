package dev.stepwise.core.watch;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.stepwise.core.adaptive.SkipByKeys;
import dev.stepwise.core.decision.JoinStrategy;
import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.BloomSemiJoin;
import dev.stepwise.core.plan.Boundary;
import dev.stepwise.core.plan.Explode;
import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Sorting;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.Windowing;
import dev.stepwise.core.plan.expr.RowWork;
import dev.stepwise.core.session.Scala;
import dev.stepwise.core.spark.NativeOperators;
import dev.stepwise.core.spark.Trees;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.BloomFilterMightContain;
import org.apache.spark.sql.catalyst.expressions.DynamicPruningExpression;
import org.apache.spark.sql.catalyst.optimizer.BuildLeft$;
import org.apache.spark.sql.catalyst.optimizer.BuildSide;
import org.apache.spark.sql.execution.BaseSubqueryExec;
import org.apache.spark.sql.execution.EmptyRelationExec;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.GenerateExec;
import org.apache.spark.sql.execution.LocalTableScanExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.ReusedSubqueryExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.TakeOrderedAndProjectExec;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.joins.BroadcastNestedLoopJoinExec;
import org.apache.spark.sql.execution.joins.HashJoin;
import org.apache.spark.sql.execution.joins.ShuffledJoin;
import org.apache.spark.sql.execution.joins.SortMergeJoinExec;
import org.apache.spark.sql.execution.window.WindowExec;

/**
 * Gives the operators of a physical plan to the steps that they carry out. It climbs from the leaves, keeping for each
 * operator how far up the query it has come. Operators of the caller's, or inside a source's own Dataset, go to no step.
 */
final class Operators {
    private final Lineage lineage;
    private final SparkPlan root;
    private final SparkPlans view;
    private final IdentityHashMap<SparkPlan, Step> owners = new IdentityHashMap<>();
    private final IdentityHashMap<SparkPlan, Step> reached = new IdentityHashMap<>();
    private final Map<Step, SparkPlan> finishers = new HashMap<>();
    private final ListMultimap<Step, SparkPlan> copies = ArrayListMultimap.create();
    private final Map<Step, SparkPlan> projections = new HashMap<>();
    private final Set<Step> prefiltered = new HashSet<>();
    private final Set<Step> computedBySpark = new HashSet<>();

    Operators(Lineage lineage, SparkPlan root, SparkPlans view) {
        this.lineage = lineage;
        this.root = root;
        this.view = view;
        climb(root, /* inSubquery= */ false);
    }

    SparkPlan root() {
        return root;
    }

    List<SparkPlan> children(SparkPlan node) {
        return view.children(node);
    }

    Optional<Step> owner(SparkPlan node) {
        return Optional.ofNullable(owners.get(node));
    }

    /** The last of a step's operators. */
    Optional<SparkPlan> finisher(Step step) {
        return Optional.ofNullable(finishers.get(step));
    }

    /** The operator that computes a projection's costly columns, and those below it. The last stage that any of them ran in is its own. */
    Stream<SparkPlan> computing(Step step) {
        return Stream.ofNullable(projections.get(step)).flatMap(view::nodes);
    }

    /** The operators of a semi or anti join, which Spark puts into each branch of a union. */
    List<SparkPlan> copies(Step step) {
        return copies.get(step);
    }

    /** Whether Spark drops some of the step's rows ahead of a later step that would. */
    boolean isPrefiltered(Step step) {
        return prefiltered.contains(step);
    }

    /** Whether an operator of Spark's own did some of the step's work, beyond moving its rows. */
    boolean ranOnSpark(Step step) {
        return computedBySpark.contains(step)
                || finisher(step).stream()
                        .anyMatch(node -> !NativeOperators.isNative(node)
                                || children(node).stream()
                                        .flatMap(child -> feeders(child).stream())
                                        .anyMatch(feeder ->
                                                feeder instanceof BaseAggregateExec || feeder instanceof SortExec));
    }

    /** Which of the step's inputs an operator below it belongs to. */
    OptionalInt input(Step step, SparkPlan below) {
        return step.inputs().size() == 1
                ? OptionalInt.of(0)
                : reached.containsKey(below) ? lineage.inputHolding(step, reached.get(below)) : OptionalInt.empty();
    }

    /** This operator and those below it that only prepare its rows: shuffles, sorts, partial aggregates. Top first. */
    List<SparkPlan> feeders(SparkPlan node) {
        if (owners.containsKey(node) || NativeOperators.original(node) instanceof EmptyRelationExec) {
            return List.of();
        }
        return Plans.concat(
                List.of(node),
                children(node).size() == 1 ? feeders(children(node).get(0)) : List.of());
    }

    Optional<JoinStrategy> strategy(Step step) {
        return finisher(step).filter(node -> step instanceof Join).flatMap(running -> {
            SparkPlan node = NativeOperators.original(running);
            if (node instanceof SortMergeJoinExec) {
                return Optional.of(JoinStrategy.SORT_MERGE);
            }
            BuildSide side = node instanceof HashJoin hash
                    ? hash.buildSide()
                    : node instanceof BroadcastNestedLoopJoinExec loop ? loop.buildSide() : null;
            return side == null
                    ? Optional.empty()
                    : input(step, children(running).get(side.equals(BuildLeft$.MODULE$) ? 0 : 1)).stream()
                            .mapToObj(i -> i == 0 ? Join.Side.LEFT : Join.Side.RIGHT)
                            .map(built -> node instanceof ShuffledJoin ? built.hash() : built.broadcast())
                            .findFirst();
        });
    }

    static boolean isFinal(BaseAggregateExec aggregate) {
        return aggregate.requiredChildDistributionExpressions().isDefined()
                && aggregate
                        .aggregateExpressions()
                        .forall(call -> call.mode().toString().matches("Final|Complete"));
    }

    private void climb(SparkPlan node, boolean inSubquery) {
        // What fills a cache is no work of the query that reads it.
        Optional<Step> cached = NativeOperators.original(node) instanceof InMemoryTableScanExec
                ? lineage.maker(Scala.list(node.output()))
                        .or(() -> sourceOf(node))
                        .filter(lineage::isPlain)
                : Optional.empty();
        if (cached.isPresent()) {
            owners.put(node, cached.get());
            finishers.put(cached.get(), node);
            reached.put(node, cached.get());
            return;
        }
        Scala.list(node.subqueries()).forEach(subquery -> climb(subquery, /* inSubquery= */ true));
        children(node).forEach(child -> climb(child, inSubquery));
        List<Step> inputs = children(node).stream()
                .flatMap(child -> Stream.ofNullable(reached.get(child)))
                .toList();
        // Spark merges subqueries that read the same rows, so their operators also have columns of the other's steps.
        Optional<Step> made = lineage.common(inputs.stream())
                .filter(any -> inSubquery)
                .map(input -> lineage.makerInLineWith(input, Scala.list(node.output())))
                .orElseGet(() -> lineage.maker(Scala.list(node.output())))
                .or(() -> children(node).isEmpty() ? sourceOf(node) : Optional.empty());
        Optional<Step> position = lineage.common(Stream.concat(inputs.stream(), made.stream()));
        if (position.isEmpty()) {
            return;
        }
        made.filter(step -> step instanceof Boundary
                        ? addsColumns(node) && !NativeOperators.isNative(node)
                        : step instanceof Project && node instanceof ProjectExec)
                .ifPresent(computedBySpark::add);
        made.filter(step -> step instanceof Project && RowWork.of(step.expressions()) > 0)
                .ifPresent(step -> projections.putIfAbsent(step, node));
        Optional<Step> owner = children(node).isEmpty()
                ? ofLeaf(NativeOperators.original(node), position.get())
                : inputs.isEmpty() ? Optional.empty() : ofInner(NativeOperators.original(node), inputs, position.get());
        if (owner.isPresent() && isMovedDown(owner.get(), inputs)) {
            lineage.between(inputs.get(0), owner.get()).forEach(prefiltered::add);
            reached.put(node, inputs.get(0));
            return;
        }
        owner.ifPresent(step -> {
            owners.put(node, step);
            finishers.put(step, node);
            if (step instanceof Join join && !join.kind().outputsRight()) {
                copies.put(step, node);
            }
        });
        owner.filter(Join.class::isInstance)
                .ifPresent(join -> view.nodes(node)
                        .filter(leaf -> NativeOperators.original(leaf) instanceof FileSourceScanExec
                                && reached.containsKey(leaf)
                                && SkipByKeys.serves(leaf, node))
                        .flatMap(scan -> lineage.between(requireNonNull(reached.get(scan)), join))
                        .forEach(prefiltered::add));
        reached.put(
                node,
                lineage.common(Stream.concat(position.stream(), owner.stream())).orElseThrow());
        if (NativeOperators.original(node)
                .expressions()
                .exists(test -> test.exists(
                        part -> Trees.isAny(part, DynamicPruningExpression.class, BloomFilterMightContain.class)))) {
            lineage.upFrom(position.get())
                    .skip(children(node).isEmpty() ? 0 : 1)
                    .forEach(prefiltered::add);
        }
    }

    private boolean addsColumns(SparkPlan node) {
        return !Trees.isAny(
                        NativeOperators.original(node),
                        EmptyRelationExec.class,
                        ReusedExchangeExec.class,
                        BaseSubqueryExec.class)
                && Scala.list(node.output()).stream()
                        .anyMatch(column -> children(node).stream()
                                .noneMatch(child -> child.outputSet().contains(column)));
    }

    /** For a source of which no column is read. */
    private Optional<Step> sourceOf(SparkPlan leaf) {
        return Scala.optional(leaf.logicalLink()).stream()
                .flatMap(Trees::nodes)
                .flatMap(part -> lineage.maker(Scala.list(part.output())).stream())
                .findFirst();
    }

    private Optional<Step> ofLeaf(SparkPlan leaf, Step position) {
        if (Trees.isAny(leaf, EmptyRelationExec.class, ReusedExchangeExec.class, ReusedSubqueryExec.class)) {
            return Optional.empty();
        }
        if (!(leaf instanceof LocalTableScanExec)) {
            return Optional.of(position).filter(Scan.class::isInstance);
        }
        // Spark has applied the filters and projections of a list while it planned.
        Step source = position;
        while (source instanceof Project || source instanceof Filter) {
            source = source.inputs().get(0);
        }
        Step scan = source;
        return Optional.of(scan)
                .filter(lineage::isPlain)
                .map(step -> lastFilterAbove(step).orElse(step));
    }

    private Optional<Step> ofInner(SparkPlan node, List<Step> inputs, Step position) {
        Step input = inputs.get(0);
        if (node instanceof BaseJoinExec) {
            return lineage.common(inputs.stream())
                    .filter(join -> inputs.size() == 2 && inputs.stream().noneMatch(join::equals));
        }
        if (node instanceof FilterExec) {
            return lastFilterAbove(input);
        }
        if (node instanceof TakeOrderedAndProjectExec || (node instanceof SortExec sort && sort.global())) {
            return open(lineage.upFrom(input), Sorting.class);
        }
        Stream<Step> passed = Stream.concat(lineage.between(input, position), Stream.of(position));
        if (node instanceof BaseAggregateExec aggregate && isFinal(aggregate)) {
            // Several distinct counts take two aggregates, of which the first also groups by this column.
            if (aggregate.groupingExpressions().exists(key -> key.name().equals("gid"))) {
                return Optional.empty();
            }
            // Its columns are none of the query's where Spark has merged the caller's projection into it, or pruned
            // them all.
            return open(
                            lineage.maker(Scala.list(node.output()))
                                            .filter(maker -> !lineage.isAtOrAbove(input, maker))
                                            .isPresent()
                                    ? passed
                                    : lineage.upFrom(input)
                                            .limit(lineage.rowByRowFrom(input).size() + 1L),
                            Aggregate.class)
                    .filter(step -> !findsDistinctValues(aggregate, (Aggregate) step));
        }
        return node instanceof WindowExec
                ? open(passed, Windowing.class)
                : node instanceof GenerateExec ? open(passed, Explode.class) : Optional.empty();
    }

    /** A distinct call first groups by its argument as well as by the step's keys. */
    private static boolean findsDistinctValues(BaseAggregateExec operator, Aggregate step) {
        return operator.aggregateExpressions().isEmpty()
                && !step.calls().isEmpty()
                && operator.groupingExpressions().size()
                        > step.keys().size() + (step.groupingSets().isEmpty() ? 0 : 1);
    }

    /** Spark merges neighbouring filters. */
    private Optional<Step> lastFilterAbove(Step step) {
        return lineage.rowByRowFrom(step).stream()
                .filter(above -> above instanceof Filter || above instanceof BloomSemiJoin)
                .reduce((a, b) -> b);
    }

    private Optional<Step> open(Stream<Step> steps, Class<? extends Step> kind) {
        return steps.filter(step -> kind.isInstance(step) && !finishers.containsKey(step))
                .findFirst();
    }

    /** Spark pushes a semi or anti join below the aggregates and joins of its left side. */
    private boolean isMovedDown(Step step, List<Step> inputs) {
        return step instanceof Join join
                && !join.kind().outputsRight()
                && lineage.between(inputs.get(0), step)
                        .anyMatch(passed ->
                                (passed instanceof Aggregate || passed instanceof Join || passed instanceof Windowing)
                                        && !finishers.containsKey(passed));
    }
}
