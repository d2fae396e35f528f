package dev.stepwise.core.catalyst.writer;

import dev.stepwise.core.catalyst.reader.KeptNode;
import dev.stepwise.core.catalyst.reader.PlanSource;
import dev.stepwise.core.compile.StepSettings;
import dev.stepwise.core.compile.StepTag;
import dev.stepwise.core.compile.UnionBranch;
import dev.stepwise.core.operator.Fence;
import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.BloomSemiJoin;
import dev.stepwise.core.plan.Boundary;
import dev.stepwise.core.plan.Explode;
import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Limit;
import dev.stepwise.core.plan.Materialize;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Reuse;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Sorting;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.Transform;
import dev.stepwise.core.plan.Union;
import dev.stepwise.core.plan.Windowing;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.planner.property.NullRejection;
import dev.stepwise.core.planner.property.RequiredColumns;
import dev.stepwise.core.session.Scala;
import dev.stepwise.core.spark.Nodes;
import dev.stepwise.core.spark.Relations;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.MultiInstanceRelation;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.ArrayType;
import scala.Option;

/**
 * Builds Spark's logical plan from a tuned plan that was read from one. Nothing is analysed again, and Spark's optimiser has only its last
 * rules left to run, so the joins and filters stay where they were planned.
 */
public final class PlanWriter implements Step.Visitor<WrittenRows> {
    private final Batches batches;
    private final StepSettings settings;
    private final RequiredColumns required;
    private final NullRejection nulls;
    private final ExpressionWriter expressions;
    private final Map<Step, WrittenRows> written = new HashMap<>();
    private final Map<ExprId, Slot> slots = new HashMap<>();

    public PlanWriter(SparkSession spark, Batches batches, Step plan, StepSettings settings) {
        this.batches = batches;
        this.settings = settings;
        this.required = RequiredColumns.of(plan);
        this.nulls = new NullRejection(plan);
        this.expressions = new ExpressionWriter(
                spark,
                slot -> {
                    throw new IllegalArgumentException("there are no rows to read");
                },
                subquery -> finished(whole(subquery)));
    }

    /** With exactly the step's columns. */
    public LogicalPlan whole(Step step) {
        return rows(step).only(step.output()).plan();
    }

    /** Which slot each of the columns that have been written stands for. */
    public Map<ExprId, Slot> slots() {
        return Map.copyOf(slots);
    }

    WrittenRows rows(Step step) {
        WrittenRows rows = written.get(step);
        if (rows == null) {
            rows = noted(step.accept(this));
            written.put(step, rows);
        }
        return rows;
    }

    private WrittenRows noted(WrittenRows rows) {
        rows.ids().forEach((slot, id) -> slots.putIfAbsent(id, slot));
        return rows;
    }

    /** The step's columns that are read, in their order. */
    List<Slot> needed(Step step) {
        return step.output().stream().filter(required.from(step)::contains).toList();
    }

    ExpressionWriter expressions(Function<Slot, Attribute> columns) {
        return expressions.over(columns);
    }

    LogicalPlan finished(LogicalPlan subquery) {
        return batches.finishSubquery(subquery);
    }

    /**
     * What a step shuffles of its input: the columns that are read, with the tag on its keys, and its computed keys.
     */
    WrittenRows tagged(Step input, Supplier<Optional<StepTag>> ofStep, Set<Slot> keys, List<Output> computed) {
        WrittenRows rows = rows(input);
        Optional<StepTag> tag = ofStep.get();
        Map<Slot, NamedExpression> columns = rows.passing(needed(input));
        ExpressionWriter expressions = expressions(rows::column);
        List<Output> replaced = Output.passing(keys.stream()
                .filter(key -> tag.isPresent() && columns.containsKey(key))
                .toList());
        for (Output key : Plans.concat(replaced, computed)) {
            String name = StepTag.columnOf(key.slot().name());
            columns.put(
                    key.slot(),
                    Nodes.alias(expressions.write(key.value()), name, tag.map(own -> own.toMetadata(name))));
        }
        return noted(rows.with(columns));
    }

    @Override
    public WrittenRows scan(Scan step) {
        LogicalPlan leaf = ((PlanSource) step.location().orElseThrow()).leaf();
        boolean isCopy = leaf.output().exists(column -> slots.containsKey(column.exprId()));
        LogicalPlan own = isCopy && leaf instanceof MultiInstanceRelation table ? table.newInstance() : leaf;
        WrittenRows rows = WrittenRows.of(
                settings.splits(step)
                        .map(splits -> Relations.inSplits(own, splits))
                        .orElse(own),
                step.output());
        List<Expression> nullTests = step.output().stream()
                .filter(slot ->
                        nulls.of(step).contains(slot) && step.field(slot).nullable())
                .map(slot -> slot.ref().isNotNull())
                .toList();
        return gathered(step, nullTests.isEmpty() ? rows : filtered(rows, Expressions.and(nullTests)));
    }

    private WrittenRows gathered(Step step, WrittenRows rows) {
        return settings.isInOneTask(step)
                ? rows.from(new org.apache.spark.sql.catalyst.plans.logical.Repartition(1, false, rows.plan()))
                : rows;
    }

    /** The rows of one of the step's inputs, repartitioned if it is so decided. */
    WrittenRows repartitioned(Step step, Step input, WrittenRows rows) {
        return settings.repartitioned(step, input)
                .map(tasks -> rows.from(
                        new org.apache.spark.sql.catalyst.plans.logical.Repartition(tasks, true, rows.plan())))
                .orElse(rows);
    }

    /** Under new ids, and fenced so that no reader's filter makes its copy differ from the others. */
    @Override
    public WrittenRows reuse(Reuse step) {
        WrittenRows part = rows(step.part());
        Map<Slot, NamedExpression> columns = new LinkedHashMap<>();
        for (int i = 0; i < step.output().size(); i++) {
            Slot own = step.output().get(i);
            columns.put(
                    own,
                    Nodes.alias(part.column(step.part().output().get(i)), "shared_" + own.name(), Optional.empty()));
        }
        WrittenRows rows = part.with(columns);
        return rows.from(new Fence(rows.plan(), /* passesConstraints= */ true));
    }

    @Override
    public WrittenRows materialize(Materialize step) {
        WrittenRows rows = rows(step.input()).only(step.output());
        return rows.from(new org.apache.spark.sql.catalyst.plans.logical.RebalancePartitions(
                Scala.seq(List.copyOf(Scala.list(rows.plan().output()))),
                rows.plan(),
                Option.apply(settings.partitions(step).orElse(null)),
                Option.empty()));
    }

    @Override
    public WrittenRows filter(Filter step) {
        return filtered(rows(step.input()), step.condition());
    }

    private WrittenRows filtered(WrittenRows rows, Expression condition) {
        return rows.from(new org.apache.spark.sql.catalyst.plans.logical.Filter(
                expressions(rows::column).write(condition), rows.plan()));
    }

    @Override
    public WrittenRows project(Project step) {
        WrittenRows rows = repartitioned(step, step.input(), rows(step.input()));
        if (step.onlyKeeps()) {
            return rows;
        }
        ExpressionWriter expressions = expressions(rows::column);
        Map<Slot, NamedExpression> columns = new LinkedHashMap<>();
        for (Output column : RequiredColumns.only(step.columns(), required.from(step))) {
            // No analyser gives a null of no type that of the other branches of its union.
            Expression value = column.value().equals(Expressions.nullOf(Type.Atom.NULL))
                    ? Expressions.nullOf(column.slot().type())
                    : column.value();
            columns.put(
                    column.slot(),
                    column.isPassedOn()
                            ? rows.column(column.slot())
                            : Nodes.alias(expressions.write(value), column.slot()));
        }
        return rows.with(columns);
    }

    @Override
    public WrittenRows join(Join step) {
        return new JoinWriter(this, settings).join(step);
    }

    @Override
    public WrittenRows bloomSemiJoin(BloomSemiJoin step) {
        return new JoinWriter(this, settings).bloomSemiJoin(step);
    }

    @Override
    public WrittenRows aggregate(Aggregate step) {
        return new GroupWriter(this, settings).aggregate(step);
    }

    @Override
    public WrittenRows window(Windowing step) {
        return new GroupWriter(this, settings).window(step);
    }

    @Override
    public WrittenRows sort(Sorting step) {
        WrittenRows rows = gathered(
                step,
                tagged(
                        step.input(),
                        () -> settings.tag(step).filter(any -> !settings.isInOneTask(step)),
                        Expressions.slots(step.expressions()),
                        List.of()));
        List<SortOrder> order =
                step.order().stream().map(expressions(rows::column)::write).toList();
        return rows.from(new org.apache.spark.sql.catalyst.plans.logical.Sort(
                Scala.seq(order), true, rows.plan(), Option.empty()));
    }

    @Override
    public WrittenRows limit(Limit step) {
        WrittenRows rows = rows(step.input()).only(needed(step.input()));
        return rows.from(Nodes.limit(Nodes.number(step.rows()), rows.plan()));
    }

    @Override
    public WrittenRows union(Union step) {
        List<Slot> needed = needed(step);
        List<LogicalPlan> branches = UnionBranch.of(step, settings::isInOneTask).stream()
                .map(branch -> {
                    WrittenRows rows = rows(branch.rows());
                    // No id may stand twice among the branches, and Spark would drop an alias that keeps its name.
                    return Nodes.project(
                            needed.stream()
                                    .map(slot -> Nodes.alias(
                                            rows.column(branch.columns()
                                                    .get(step.output().indexOf(slot))),
                                            slot.name() + "_united",
                                            Optional.empty()))
                                    .toList(),
                            rows.plan());
                })
                .toList();
        return gathered(
                step,
                WrittenRows.of(
                        new org.apache.spark.sql.catalyst.plans.logical.Union(Scala.seq(branches), false, false),
                        needed));
    }

    @Override
    public WrittenRows explode(Explode step) {
        WrittenRows rows = repartitioned(step, step.input(), rows(step.input()).only(needed(step.input())));
        return exploded(rows, expressions(rows::column).write(step.list()), step.element());
    }

    static WrittenRows exploded(
            WrittenRows rows, org.apache.spark.sql.catalyst.expressions.Expression list, Slot element) {
        Attribute column = Nodes.column(element, ((ArrayType) list.dataType()).containsNull());
        Map<Slot, ExprId> ids = new HashMap<>(rows.ids());
        ids.put(element, column.exprId());
        return new WrittenRows(
                new org.apache.spark.sql.catalyst.plans.logical.Generate(
                        new org.apache.spark.sql.catalyst.expressions.Explode(list),
                        Scala.seqOf(),
                        false,
                        Option.empty(),
                        Scala.seqOf(column),
                        rows.plan()),
                ids);
    }

    @Override
    public WrittenRows boundary(Boundary step) {
        return WrittenRows.of(
                ((KeptNode) step.operator())
                        .over(step.inputs().stream().map(this::whole).toList()),
                step.output());
    }

    @Override
    public WrittenRows transform(Transform step) {
        throw new IllegalArgumentException("only a typed query has a transform");
    }
}
