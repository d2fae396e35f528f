package dev.stepwise.core.planner.rewrite;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Sets;
import dev.stepwise.core.decision.Evidence;
import dev.stepwise.core.decision.Rewrite;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Join.Side;
import dev.stepwise.core.plan.Label;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Restriction;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Determinism;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.RowWork;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.planner.cost.Scenario;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Computes a column after a join that only carries it. The column then meets no row that it did not meet before, and keeps no other rule from the join.
 *
 * <pre>{@code
 * Join a.k = b.k          =>  Project f(a.x)
 *   Project k, f(a.x)           Join a.k = b.k
 *     a                           a
 *   b                             b
 * }</pre>
 */
final class ComputeLate implements Rule {
    /** Of the time for the join and the columns. So much is worth paying to have the join open to the other rules. */
    private static final double IF_IN_THE_WAY = 1.1;

    private static final double OTHERWISE = 0.8;

    @Override
    public Stream<Step> alternatives(Step step, RuleContext context) {
        if (!(step instanceof Join join)) {
            return Stream.empty();
        }
        Join late = join;
        List<Output> columns = new ArrayList<>();
        for (Side side : Side.values()) {
            List<Output> carried = carried(join, side, context);
            if (!carried.isEmpty() && pays(join, side, carried, context)) {
                late = without(late, side, carried);
                columns.addAll(carried);
            }
        }
        if (columns.isEmpty()) {
            return Stream.empty();
        }
        Map<Slot, Expression> values = Output.definitions(columns);
        return Stream.of(new Project(
                join.label()
                        .part("columns")
                        .rewritten(
                                Rewrite.Kind.COMPUTE_LATE,
                                "the join does not read "
                                        + columns.stream()
                                                .map(column -> column.slot().name())
                                                .collect(joining(", "))),
                late,
                join.output().stream()
                        .map(slot -> new Output(slot, values.getOrDefault(slot, slot.ref())))
                        .toList()));
    }

    /** An outer join's padding would be computed too, and a user's function might give the copies of one row different values. */
    private static List<Output> carried(Join join, Side side, RuleContext context) {
        boolean comesOutAsItIs = join.kind() == Join.Kind.INNER || (side == Side.LEFT && join.kind() != Join.Kind.FULL);
        return comesOutAsItIs
                        && !join.isCorrelated()
                        && join.input(side) instanceof Project project
                        && project.label().isOpen()
                ? project.columns().stream()
                        .filter(column -> column.value() instanceof Expression.Apply value
                                && (value.isDeterministic()
                                        || (value.determinism() == Determinism.CLAIMED
                                                && !join.kind().outputsRight()))
                                && value.subqueries().isEmpty()
                                && context.needed().contains(column.slot())
                                && !join.condition().slots().contains(column.slot()))
                        .toList()
                : List.of();
    }

    private static Join without(Join join, Side side, List<Output> carried) {
        Project project = (Project) join.input(side);
        Set<Output> rest = new LinkedHashSet<>(project.columns());
        carried.forEach(rest::remove);
        rest.addAll(Output.passing(Expressions.slots(Output.values(carried))));
        // What is left of an earlier move is no step of its own.
        Label label = project.label().isRewrittenBy(Rewrite.Kind.COMPUTE_LATE)
                        && rest.stream().allMatch(Output::isPassedOn)
                ? project.label().helper()
                : project.label();
        return join.with(side, new Project(label, project.input(), List.copyOf(rest)));
    }

    private static boolean pays(Join join, Side side, List<Output> carried, RuleContext context) {
        Step input = join.input(side);
        double work = RowWork.of(Output.values(carried));
        boolean inTheWay = join.label().isRestrictedBy(Restriction.LATE_EVALUATION)
                || Plans.belowProjections(input) instanceof Join;
        if ((!inTheWay && work == 0)
                || !context.readsMany(input)
                || context.estimator()
                        .rows(join)
                        .filter(rows -> rows.evidence() != Evidence.GUESS)
                        .isEmpty()) {
            return false;
        }
        Set<Slot> operands = Sets.union(
                Sets.difference(context.needed(), Set.copyOf(Output.slots(carried))),
                Expressions.slots(Output.values(carried)));
        double perRow = work + context.prices().passedRow();
        double early = context.rows(input) * perRow + context.costs().own(join, context.needed(), Scenario.EXPECTED);
        double late = context.rows(join) * perRow
                + context.costs().own(without(join, side, carried), Set.copyOf(operands), Scenario.EXPECTED);
        return late <= early * (inTheWay ? IF_IN_THE_WAY : OTHERWISE);
    }

    /** It compares the costs itself, since those of a plan leave expressions out. */
    @Override
    public boolean alwaysPays() {
        return true;
    }

    @Override
    public boolean mayChange(Label label) {
        return label.isOpen() || (label.tuning().isEmpty() && label.isRestrictedBy(Restriction.LATE_EVALUATION));
    }
}
