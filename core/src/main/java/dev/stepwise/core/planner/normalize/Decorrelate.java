package dev.stepwise.core.planner.normalize;

import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Label;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Settings;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Aggregation;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.plan.type.Type;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Turns the common subqueries into the joins that Spark would make of them, so that those joins get decisions. Any other
 * subquery is left to Spark.
 */
public final class Decorrelate {
    /** A subquery without its references to the enclosing row, and the conditions that held them. */
    private record Detached(Step plan, List<Expression> conditions) {}

    private Decorrelate() {}

    public static Step apply(Step plan) {
        return Plans.bottomUp(plan, step -> {
            if (step.subqueries().isEmpty()
                    || !(step instanceof Filter || step instanceof Project)
                    || Plans.isCorrelated(step)) {
                return step;
            }
            return step instanceof Filter filter ? filter(filter) : scalars(step, step.label());
        });
    }

    private static Step filter(Filter filter) {
        Map<Boolean, List<Expression>> parts = Expressions.conjuncts(filter.condition()).stream()
                .collect(Collectors.partitioningBy(
                        part -> part.nodes().anyMatch(Expression.Subquery.class::isInstance)));
        Label untuned = filter.label().tuned(Settings.NONE);
        Step rows = Filter.of(untuned, filter.input(), parts.getOrDefault(false, List.of()));
        List<Expression> withSubqueries = parts.getOrDefault(true, List.of());
        boolean joined = false;
        for (Expression part : withSubqueries) {
            Step input = rows;
            rows = existence(filter.label(), input, part)
                    .orElseGet(() -> scalars(new Filter(untuned, input, part), filter.label()));
            joined |= !(rows instanceof Filter);
        }
        // Splitting the filter must not put a condition that can throw ahead of a subquery that guarded it.
        List<Expression> all = Expressions.conjuncts(filter.condition());
        boolean reordersFailure = all.stream()
                .skip(all.indexOf(withSubqueries.get(0)))
                .anyMatch(part -> !withSubqueries.contains(part) && part.canFail());
        return joined && !reordersFailure ? rows : filter;
    }

    private static Optional<Step> existence(Label label, Step input, Expression condition) {
        boolean negated = condition.is(Scalar.NOT);
        if (!((negated ? condition.argument(0) : condition) instanceof Expression.Subquery subquery
                && subquery.exists())) {
            return Optional.empty();
        }
        return detached(subquery.plan(), input)
                .filter(detached -> !detached.conditions().isEmpty())
                .map(detached -> new Join(
                        label.part(negated ? "not exists" : "exists").tuned(label.tuning()),
                        negated ? Join.Kind.ANTI : Join.Kind.SEMI,
                        input,
                        apply(detached.plan()),
                        Expressions.and(detached.conditions())));
    }

    /** Each scalar subquery that is correlated by equalities becomes an aggregate by those keys and a left join. */
    private static Step scalars(Step step, Label label) {
        Step input = step.inputs().get(0);
        Map<Expression, Expression> values = new HashMap<>();
        for (Expression node : step.expressions().stream()
                .flatMap(Expression::nodes)
                .distinct()
                .toList()) {
            if (node instanceof Expression.Subquery subquery
                    && !subquery.exists()
                    && subquery.plan() instanceof Project result
                    && result.input() instanceof Aggregate total
                    && total.keys().isEmpty()
                    && Plans.outerSlots(total).containsAll(Plans.outerSlots(result))
                    && total.input().output().containsAll(Expressions.slots(total.expressions()))
                    && Output.values(total.calls()).stream()
                            .noneMatch(call -> call.type().isNested())) {
                Step outer = input;
                Optional<Join> join =
                        detached(total.input(), outer).flatMap(detached -> grouped(label, outer, total, detached));
                if (join.isPresent()) {
                    input = join.get();
                    Map<Slot, Expression> ofNoRows = new HashMap<>();
                    total.calls().stream()
                            .filter(call -> ((Aggregation) ((Expression.Apply) call.value()).operator()).isCount())
                            .forEach(call -> ofNoRows.put(
                                    call.slot(),
                                    Scalar.COALESCE.of(
                                            Type.Atom.LONG, call.slot().ref(), Expressions.literal(0))));
                    values.put(node, result.columns().get(0).value().substitute(ofNoRows));
                }
            }
        }
        if (values.isEmpty()) {
            return step;
        }
        Step joined = input;
        return Project.keeping(
                label.helper(),
                step.withLabel(step.label().tuned(Settings.NONE))
                        .mapInputs(old -> joined)
                        .mapExpressions(e -> replaced(e, values)),
                step.output());
    }

    private static Optional<Join> grouped(Label label, Step outer, Aggregate total, Detached inner) {
        Join paired = new Join(label, Join.Kind.LEFT, outer, inner.plan(), Expressions.and(inner.conditions()));
        if (paired.keyPairs().isEmpty()
                || !paired.residual().isEmpty()
                || paired.keys(Join.Side.RIGHT).stream().anyMatch(Expression::canFail)) {
            return Optional.empty();
        }
        List<Output> keys = new ArrayList<>();
        List<Expression> conditions = new ArrayList<>();
        for (Join.KeyPair pair : paired.keyPairs()) {
            Output key = Output.of(pair.right());
            keys.add(key);
            conditions.add(Expressions.test(
                    pair.nullSafe() ? Scalar.EQ_NULL_SAFE : Scalar.EQ,
                    pair.left(),
                    key.slot().ref()));
        }
        // Rows with a null key match nothing, and must not reach a call that could throw.
        List<Expression> present = paired.keyPairs().stream()
                .filter(pair -> !pair.nullSafe())
                .map(pair -> Expressions.test(Scalar.IS_NOT_NULL, pair.right()))
                .toList();
        Step groups = new Aggregate(
                total.label(), Filter.of(label.helper(), apply(inner.plan()), present), keys, total.calls());
        return Optional.of(new Join(
                label.part("scalar").tuned(label.tuning()),
                Join.Kind.LEFT,
                outer,
                groups,
                Expressions.and(conditions)));
    }

    private static Expression replaced(Expression expression, Map<Expression, Expression> values) {
        return expression instanceof Expression.Subquery
                ? values.getOrDefault(expression, expression)
                : expression.mapArguments(argument -> replaced(argument, values));
    }

    /** Lifts the correlated conditions out through filters, projections and inner joins, if they read no row but the given one's. */
    private static Optional<Detached> detached(Step plan, Step enclosing) {
        Set<Slot> outer = Plans.outerSlots(plan);
        if (outer.isEmpty()) {
            return Optional.of(new Detached(plan, List.of()));
        }
        if (!enclosing.output().containsAll(outer)) {
            return Optional.empty();
        }
        if (plan instanceof Filter filter) {
            List<Expression> parts = Expressions.conjuncts(filter.condition());
            List<Expression> lifted = parts.stream()
                    .filter(part -> !Collections.disjoint(part.slots(), outer))
                    .toList();
            return detached(filter.input(), enclosing)
                    .filter(below -> lifted.stream().noneMatch(Expression::isOpaque))
                    .map(below -> new Detached(
                            Filter.of(
                                    filter.label(),
                                    below.plan(),
                                    parts.stream()
                                            .filter(part -> !lifted.contains(part))
                                            .toList()),
                            Plans.concat(below.conditions(), lifted)));
        }
        if (plan instanceof Join join
                && join.kind() == Join.Kind.INNER
                && Collections.disjoint(join.condition().slots(), outer)) {
            return detached(join.left(), enclosing)
                    .flatMap(left -> detached(join.right(), enclosing)
                            .map(right -> new Detached(
                                    new Join(join.label(), join.kind(), left.plan(), right.plan(), join.condition()),
                                    Plans.concat(left.conditions(), right.conditions()))));
        }
        if (plan instanceof Project project && Collections.disjoint(Expressions.slots(project.expressions()), outer)) {
            return detached(project.input(), enclosing).map(below -> {
                List<Slot> carried = Expressions.slots(below.conditions()).stream()
                        .filter(slot ->
                                !outer.contains(slot) && !project.output().contains(slot))
                        .toList();
                return new Detached(
                        new Project(
                                project.label(),
                                below.plan(),
                                Plans.concat(project.columns(), Output.passing(carried))),
                        below.conditions());
            });
        }
        return Optional.empty();
    }
}
