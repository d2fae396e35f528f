package dev.stepwise.core.planner.rewrite;

import static java.util.Objects.requireNonNull;

import dev.stepwise.core.plan.Explode;
import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Label;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.StepProperty;
import dev.stepwise.core.plan.UnaryStep;
import dev.stepwise.core.plan.Union;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.plan.type.Type;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Several steps whose rows can all be had from one, the total, and the filters and projections above each of them. */
final class MergedBranches {
    /** The rows of one branch in terms of the total: whether it has the group, and its columns. */
    record Branch(Expression present, List<Expression> columns) {}

    private final Step total;
    private final Map<Step, Map<Slot, Expression>> columns;
    private final Map<Step, Expression> present;

    /** Empty for a step that does more than filter, project and unite them. */
    private final StepProperty<List<Branch>> branches = new StepProperty<>(this::branchesOf);

    /**
     * Takes the total, and how each of the steps follows from it.
     *
     * @param columns for each of the steps, its columns in terms of the total's
     * @param present the test of whether a step has a row of the total; none where it has all
     */
    MergedBranches(Step total, Map<Step, Map<Slot, Expression>> columns, Map<Step, Expression> present) {
        this.total = total;
        this.columns = columns;
        this.present = present;
    }

    /** Where the step only filters and projects one of them. */
    Optional<Branch> of(Step step) {
        return Optional.of(branches.of(step)).filter(own -> own.size() == 1).map(own -> own.get(0));
    }

    /**
     * Each row of the total is exploded into one for each branch, so the total is planned and read once. Empty unless one union has all of the steps as its
     * branches, and no other.
     */
    Optional<Step> inPlaceOfUnion(Step plan) {
        return Plans.ownSteps(plan).stream()
                .filter(step -> step instanceof Union && branches.of(step).size() == columns.size())
                .findFirst()
                .map(union -> Sharing.replaced(plan, Map.of(union, exploded(union, branches.of(union)))));
    }

    private List<Branch> branchesOf(Step step) {
        Map<Slot, Expression> values = columns.get(step);
        if (values != null) {
            return List.of(new Branch(
                    present.getOrDefault(step, Expressions.TRUE),
                    step.output().stream()
                            .map(slot -> requireNonNull(values.get(slot)))
                            .toList()));
        }
        if (!step.label().isOpen()
                || !step.subqueries().isEmpty()
                || step.isCorrelated()
                || !step.expressions().stream().allMatch(Expression::isDeterministic)
                || step.inputs().stream().anyMatch(input -> branches.of(input).isEmpty())) {
            return List.of();
        }
        if (step instanceof Union union) {
            return step.inputs().stream().allMatch(input -> types(input).equals(types(union)))
                    ? Plans.concat(branches.of(union.left()), branches.of(union.right()))
                    : List.of();
        }
        return step instanceof Project || step instanceof Filter ? through((UnaryStep) step) : List.of();
    }

    private List<Branch> through(UnaryStep step) {
        List<Branch> below = branches.of(step.input());
        List<Branch> above =
                below.stream().flatMap(branch -> through(step, branch).stream()).toList();
        return above.size() == below.size() ? above : List.of();
    }

    private static Optional<Branch> through(UnaryStep step, Branch branch) {
        Map<Slot, Expression> names = Plans.pair(step.input().output(), branch.columns());
        List<Expression> values = step.expressions().stream()
                .flatMap(value -> value.inlined(names).stream())
                .toList();
        return Optional.of(values)
                .filter(all -> all.size() == step.expressions().size())
                // A column is computed only for its own branch's rows, but a test would also see the groups that its
                // branch lacks.
                .filter(all -> step instanceof Project || all.get(0).isMovable())
                .map(all -> step instanceof Filter
                        ? new Branch(Expressions.and(Plans.concat(List.of(branch.present()), all)), branch.columns())
                        : new Branch(branch.present(), all));
    }

    private static List<Type> types(Step step) {
        return step.output().stream().map(Slot::type).toList();
    }

    private Step exploded(Step union, List<Branch> all) {
        Label label = union.label().helper();
        Slot number = new Slot("branch", Type.Atom.INT);
        Function<Function<Branch, Expression>, Expression> picked =
                value -> picked(number.ref(), all.stream().map(value).toList(), 0);
        // It adds rows, so a report must show it.
        Step rows = new Explode(
                union.label().hidden() ? total.label().part("branches") : union.label(),
                total,
                Scalar.LIST.of(
                        new Type.ListOf(Type.Atom.INT, false),
                        IntStream.range(0, all.size())
                                .mapToObj(Expressions::intLiteral)
                                .toList()),
                number);
        return new Project(
                label,
                Filter.of(label, rows, Expressions.conjuncts(picked.apply(Branch::present))),
                IntStream.range(0, union.output().size())
                        .mapToObj(i -> new Output(
                                union.output().get(i),
                                picked.apply(branch -> branch.columns().get(i))))
                        .toList());
    }

    /** The value at a position, found by halving. The first of the values is at {@code offset}. */
    private static Expression picked(Expression position, List<Expression> values, int offset) {
        int half = values.size() / 2;
        return values.stream().allMatch(values.get(0)::equals)
                ? values.get(0)
                : Expressions.choose(
                        position.lt(Expressions.intLiteral(offset + half)),
                        picked(position, values.subList(0, half), offset),
                        picked(position, values.subList(half, values.size()), offset + half));
    }
}
