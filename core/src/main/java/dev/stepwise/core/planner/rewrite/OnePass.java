package dev.stepwise.core.planner.rewrite;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.stepwise.core.decision.Rewrite;
import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Label;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.Union;
import dev.stepwise.core.plan.expr.Aggregation;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.planner.property.Demands;
import dev.stepwise.core.planner.property.RequiredColumns;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Computes once the join that all branches of a union filter, or the rows that they all total by different keys.
 *
 * <pre>{@code
 * Union                      =>  Filter the branch's own rows
 *   Aggregate a by j               Explode a row for each branch
 *   Aggregate a by k                 Aggregate a by the grouping sets j and k
 * }</pre>
 */
final class OnePass implements WholePlanRule {
    /** Each copy of a row has them all. */
    private static final int MOST_KEYS = 16;

    @Override
    public Stream<Step> alternatives(Step plan, RuleContext context) {
        return Lists.reverse(Plans.ownSteps(plan)).stream()
                .filter(step -> step instanceof Union && step.label().isOpen() && context.readsMany(step))
                .map(union -> sources(union).toList())
                .filter(sources -> sources.stream()
                        .allMatch(source -> source.label().isOpen()
                                && !source.isCorrelated()
                                && source.subqueries().isEmpty()))
                .flatMap(sources -> ofJoins(sources, plan, context).or(() -> ofTotals(sources, plan, context)).stream())
                .flatMap(merged -> merged.inPlaceOfUnion(plan).stream());
    }

    private static Stream<Step> sources(Step step) {
        return step instanceof Union || step instanceof Project || step instanceof Filter
                ? step.inputs().stream().flatMap(OnePass::sources)
                : Stream.of(step);
    }

    private static Optional<MergedBranches> ofJoins(List<Step> joins, Step plan, RuleContext context) {
        if (!joins.stream().allMatch(Join.class::isInstance)
                || !areAlike(joins, Shapes.apartFromFilters(), plan, context)) {
            return Optional.empty();
        }
        Label label = joins.get(0).label();
        return Widened.ofRows(joins, label.helper())
                .map(all -> new MergedBranches(
                        Project.keeping(
                                label.part("all branches")
                                        .rewritten(
                                                Rewrite.Kind.ONE_PASS,
                                                joins.size() + " branches of a union filter the same join"),
                                all.step(),
                                all.step().output()),
                        Maps.toMap(
                                joins,
                                join -> Plans.pair(
                                        join.output(),
                                        Expressions.refs(all.step().output()))),
                        Maps.toMap(joins, join -> Expressions.and(all.tests().get(joins.indexOf(join))))));
    }

    /** Spark computes for each copy only the columns that it reads. */
    private static boolean areAlike(List<Step> copies, Shapes shapes, Step plan, RuleContext context) {
        if (copies.stream().map(shapes::of).distinct().count() > 1
                || !copies.stream().allMatch(context.properties()::mayReadTwice)) {
            return false;
        }
        RequiredColumns required = RequiredColumns.of(plan, context.needed());
        return copies.stream().allMatch(copy -> context.properties().failingWork(copy, required.from(copy)) == 0);
    }

    private static Optional<MergedBranches> ofTotals(List<Step> totals, Step plan, RuleContext context) {
        if (!totals.stream()
                .allMatch(step -> step instanceof Aggregate groups
                        && !groups.keys().isEmpty()
                        && groups.groupingSets().isEmpty())) {
            return Optional.empty();
        }
        List<Step> inputs = totals.stream()
                .map(groups -> Plans.belowProjections(groups.inputs().get(0)))
                .toList();
        if (!areAlike(inputs, new Shapes(), plan, context)) {
            return Optional.empty();
        }
        Step rows = inputs.get(0);
        List<Aggregate> copies = totals.stream()
                .flatMap(groups -> directlyOver(rows, (Aggregate) groups).stream())
                .toList();
        RequiredColumns required = RequiredColumns.of(plan, context.needed());
        Demands demands = context.properties().demands(plan);
        List<Expression> keys = copies.stream()
                .flatMap(copy -> Output.values(copy.keys()).stream())
                .distinct()
                .toList();
        List<Expression> calls = copies.stream()
                .flatMap(copy -> Output.values(copy.calls()).stream())
                .distinct()
                .toList();
        // Every call is computed for every set, also for the groups that a later test would have spared it.
        boolean safe = calls.stream()
                .allMatch(call -> call.is(Aggregation.class)
                        && Aggregation.combines(call)
                        && call.isDeterministic()
                        && (!call.canFail()
                                || (copies.stream()
                                                .allMatch(copy -> Output.values(copy.calls())
                                                        .contains(call))
                                        && totals.stream()
                                                .allMatch(own -> required.from(own)
                                                                .containsAll(Output.slots(((Aggregate) own).calls()))
                                                        && demands.on(own)
                                                                .nullTested()
                                                                .isEmpty()
                                                        && demands.on(own)
                                                                .tested()
                                                                .isEmpty()))));
        List<List<Integer>> sets = copies.stream()
                .map(copy -> Output.values(copy.keys()).stream()
                        .map(keys::indexOf)
                        .distinct()
                        .sorted()
                        .toList())
                .toList();
        if (copies.size() < totals.size()
                || keys.size() > MOST_KEYS
                || !safe
                || Set.copyOf(sets).size() < sets.size()
                || !keys.stream()
                        .allMatch(key -> key.isMovable() && !key.slots().isEmpty())
                || !context.properties().isExact(keys, rows)) {
            return Optional.empty();
        }
        Output set = Output.of(Aggregation.GROUPING_SET.of(Type.Atom.INT));
        Aggregate total = new Aggregate(
                totals.get(0)
                        .label()
                        .rewritten(Rewrite.Kind.ONE_PASS, totals.size() + " branches of a union total the same rows"),
                rows,
                keys.stream().map(Output::of).toList(),
                Plans.concat(calls.stream().map(Output::of).toList(), List.of(set)),
                sets);
        Map<Step, Map<Slot, Expression>> columns = Maps.toMap(
                totals,
                own -> Plans.pair(
                        own.output(),
                        copies.get(totals.indexOf(own)).expressions().stream()
                                .map(value -> total.output()
                                        .get(total.expressions().indexOf(value))
                                        .ref())
                                .toList()));
        return Optional.of(new MergedBranches(
                total, columns, Maps.toMap(totals, own -> set.ref().eq(Expressions.intLiteral(totals.indexOf(own))))));
    }

    /** Without the projections below it, and over a copy of what is below those. */
    private static Optional<Aggregate> directlyOver(Step rows, Aggregate groups) {
        Optional<List<Expression>> values = Optional.of(groups.expressions());
        Step below = groups.input();
        for (; below instanceof Project project; below = project.input()) {
            values = values.filter(any -> project.label().isOpen())
                    .flatMap(all -> project.restatedIn(project.input(), all));
        }
        Map<Slot, Expression> names = Plans.pair(below.output(), Expressions.refs(rows.output()));
        return values.map(all -> all.stream()
                        .map(value -> Output.of(value.substitute(names)))
                        .toList())
                .map(all -> new Aggregate(
                        groups.label(),
                        rows,
                        all.subList(0, groups.keys().size()),
                        all.subList(groups.keys().size(), all.size())));
    }

    @Override
    public double leastGain() {
        return 0.05;
    }
}
