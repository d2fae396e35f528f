package dev.stepwise.core.planner.rewrite;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Label;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.StepProperty;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Puts merged aggregates in place of a chain of joins that look each of them up by the same key. Only the first of those joins is left. */
final class JoinedAggregates {
    /**
     * A step's rows with the total's columns beside its own.
     *
     * @param keys for each of the total's keys, the values by which a row has found its group
     * @param merged how many of the aggregates it has taken in
     */
    private record Carrying(Step rows, List<Set<Expression>> keys, int merged) {}

    private final Aggregate total;
    private final MergedBranches branches;
    private final int count;
    private final StepProperty<Optional<Carrying>> carrying = new StepProperty<>(this::carried);

    JoinedAggregates(MergedAggregates merged) {
        this.total = merged.total();
        this.branches = merged.branches();
        this.count = merged.columns().size();
    }

    /** Empty unless one chain joins all of them. */
    Optional<Step> in(Step plan) {
        return Plans.ownSteps(plan).stream()
                .filter(step -> !total.keys().isEmpty() && step instanceof Join)
                .flatMap(join -> carrying
                        .of(join)
                        .filter(all -> all.merged() == count)
                        .map(all -> Sharing.replaced(
                                plan, Map.of(join, Project.keeping(join.label().helper(), all.rows(), join.output()))))
                        .stream())
                .findFirst();
    }

    private Optional<Carrying> carried(Step step) {
        Optional<MergedBranches.Branch> own = branches.of(step);
        if (own.isPresent()) {
            List<Set<Expression>> keys = total.keys().stream()
                    .map(key -> columnsThatAre(key.ref(), step, own.get()))
                    .toList();
            Step rows = Filter.of(
                    step.label().helper(),
                    total,
                    Expressions.conjuncts(own.get().present()));
            return Optional.of(new Carrying(
                    Project.adding(step.label().helper(), rows, outputs(step, own.get(), same -> same)), keys, 1));
        }
        if (!step.label().isOpen() || step.isCorrelated()) {
            return Optional.empty();
        }
        if (step instanceof Project project) {
            return carrying.of(project.input())
                    .map(below -> new Carrying(
                            new Project(
                                    project.label(),
                                    below.rows(),
                                    Plans.concat(project.columns(), Output.passing(total.output()))),
                            below.keys().stream()
                                    .map(values -> project.columns().stream()
                                            .filter(column -> values.contains(column.value()))
                                            .map(Output::ref)
                                            .collect(toSet()))
                                    .toList(),
                            below.merged()));
        }
        if (step instanceof Join join && branches.of(join.right()).isPresent()) {
            return lookedUp(join, branches.of(join.right()).orElseThrow());
        }
        return step instanceof Filter || (step instanceof Join join && join.kind() != Join.Kind.FULL)
                ? carrying.of(step.inputs().get(0))
                        .map(below -> new Carrying(
                                step.mapInputs(
                                        input -> input.equals(step.inputs().get(0)) ? below.rows() : input),
                                below.keys(),
                                below.merged()))
                : Optional.empty();
    }

    private Optional<Carrying> lookedUp(Join join, MergedBranches.Branch branch) {
        List<Expression> key = total.keys().stream()
                .flatMap(part -> join.keyPairs().stream()
                        .filter(pair -> !pair.nullSafe()
                                && pair.left().isMovable()
                                && columnsThatAre(part.ref(), join.right(), branch)
                                        .contains(pair.right()))
                        .limit(1))
                .map(Join.KeyPair::left)
                .toList();
        if ((join.kind() != Join.Kind.INNER && join.kind() != Join.Kind.LEFT)
                || key.size() != total.keys().size()
                || Expressions.conjuncts(join.condition()).size() != key.size()) {
            return Optional.empty();
        }
        List<Expression> groups = Expressions.refs(Output.slots(total.keys()));
        Carrying left = carrying.of(join.left())
                .orElseGet(() -> new Carrying(
                        new Join(
                                join.label(),
                                join.kind(),
                                join.left(),
                                total,
                                Expressions.pairwise(Scalar.EQ, key, groups)),
                        key.stream().map(Set::of).toList(),
                        0));
        // The first aggregate of a chain may have a group for null, which joins nothing.
        Expression found = Expressions.and(Plans.concat(
                groups.stream().map(Expression::isNotNull).toList(), Expressions.conjuncts(branch.present())));
        Label label = join.label().helper();
        Step rows = join.kind() == Join.Kind.INNER
                ? Project.adding(
                        label, new Filter(label, left.rows(), found), outputs(join.right(), branch, same -> same))
                : Project.adding(
                        label, left.rows(), outputs(join.right(), branch, value -> Expressions.only(found, value)));
        List<Set<Expression>> keys = IntStream.range(0, key.size())
                .mapToObj(i -> join.kind() == Join.Kind.INNER
                        ? Set.copyOf(
                                Sets.union(left.keys().get(i), columnsThatAre(groups.get(i), join.right(), branch)))
                        : left.keys().get(i))
                .toList();
        return Optional.of(new Carrying(rows, keys, left.merged() + 1))
                .filter(any -> IntStream.range(0, key.size())
                        .allMatch(i -> left.keys().get(i).contains(key.get(i))));
    }

    private static Set<Expression> columnsThatAre(Expression value, Step step, MergedBranches.Branch branch) {
        return IntStream.range(0, step.output().size())
                .filter(i -> branch.columns().get(i).equals(value))
                .mapToObj(i -> step.output().get(i).ref())
                .collect(toSet());
    }

    private static List<Output> outputs(Step step, MergedBranches.Branch branch, UnaryOperator<Expression> change) {
        return IntStream.range(0, step.output().size())
                .mapToObj(i -> new Output(
                        step.output().get(i), change.apply(branch.columns().get(i))))
                .toList();
    }
}
