package dev.stepwise.core.planner.estimate;

import static java.util.Objects.requireNonNull;

import dev.stepwise.core.decision.Evidence;
import dev.stepwise.core.decision.Rewrite;
import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Reuse;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.Union;
import dev.stepwise.core.plan.Windowing;
import dev.stepwise.core.plan.expr.Aggregation;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.plan.expr.Ranking;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.stats.Selectivity;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.DoubleUnaryOperator;

/** The share of rows that a comparison of a rank, a count or a sum with a constant keeps. No sample shows these, but group sizes tell much. */
record GroupTests(Estimator estimator) {
    private static final Map<Scalar, Scalar> MIRRORED = Map.of(
            Scalar.EQ, Scalar.EQ, Scalar.LT, Scalar.GT, Scalar.LE, Scalar.GE, Scalar.GT, Scalar.LT, Scalar.GE,
            Scalar.LE);

    Optional<Selectivity> of(Step input, Expression test) {
        if (MIRRORED.keySet().stream().noneMatch(test::is)
                || test.slots().size() != 1
                || !test.subqueries().isEmpty()) {
            return Optional.empty();
        }
        Scalar comparison = (Scalar) ((Expression.Apply) test).operator();
        int column = test.argument(0).slots().isEmpty() ? 1 : 0;
        return test.argument(column) instanceof Expression.Ref ref
                        && test.argument(1 - column).slots().isEmpty()
                ? of(
                        input,
                        ref.slot(),
                        column == 0 ? comparison : requireNonNull(MIRRORED.get(comparison)),
                        test.argument(1 - column))
                : Optional.empty();
    }

    private Optional<Selectivity> of(Step step, Slot column, Scalar comparison, Expression constant) {
        if (step instanceof Windowing window && Output.slots(window.calls()).contains(column)) {
            return ofRank(window, call(window.calls(), column), comparison, constant);
        }
        if (step instanceof Aggregate groups && Output.slots(groups.calls()).contains(column)) {
            return ofTotal(groups, call(groups.calls(), column), comparison, constant);
        }
        if (step instanceof Project project
                && project.restatedIn(project.input(), column.ref()).orElse(null) instanceof Expression.Literal rank
                && rank.value() instanceof Long number) {
            return share(comparison, constant, bound -> number > bound ? 1 : 0)
                    .map(share -> new Selectivity(share, share, Evidence.SAMPLE));
        }
        // Nearly all rows are in the first branch of the union that sets repeated keys apart.
        boolean mixes = step instanceof Union union
                && !Plans.belowProjections(union.left()).label().isRewrittenBy(Rewrite.Kind.REPEATED_KEYS_APART);
        for (Step input : step instanceof Reuse ? step.children() : mixes ? List.<Step>of() : step.inputs()) {
            if (step.restatedIn(input, column.ref()).orElse(null) instanceof Expression.Ref below) {
                return of(input, below.slot(), comparison, constant);
            }
        }
        return Optional.empty();
    }

    private static Expression call(List<Output> calls, Slot column) {
        return requireNonNull(Output.definitions(calls).get(column));
    }

    private Optional<Selectivity> ofRank(Windowing window, Expression call, Scalar comparison, Expression constant) {
        if (!Ranking.isRank(call)) {
            return Optional.empty();
        }
        return groupSize(window.input(), window.partition())
                .flatMap(size -> share(comparison, constant, rank -> Math.max(0, 1 - rank / size)))
                // Ties share a rank.
                .map(share -> new Selectivity(
                        share, Math.min(1, share * (call.is(Ranking.ROW_NUMBER) ? 2 : 10)), Evidence.SAMPLE));
    }

    private Optional<Selectivity> ofTotal(Aggregate groups, Expression call, Scalar comparison, Expression constant) {
        return groupSize(groups.input(), Output.values(groups.keys()))
                .flatMap(size -> call.is(Aggregation.COUNT)
                        ? share(comparison, constant, count -> Math.pow(1 - 1 / size, count))
                        : (call.is(Aggregation.SUM) || Operator.InIntegers.isSum(call)) && comparison != Scalar.EQ
                                ? scaled(groups.input(), call.argument(0), size, comparison, constant)
                                : Optional.empty())
                .map(Selectivity::guessed);
    }

    /** As if all of a group's rows had one value. */
    private Optional<Double> scaled(Step input, Expression value, double size, Scalar comparison, Expression constant) {
        Type real = Type.Atom.DOUBLE;
        Expression total =
                Scalar.TIMES.of(real, Scalar.CAST.of(real, value), new Expression.Literal(Math.rint(size), real));
        return new Selectivities(estimator, input)
                .measured(Expressions.test(comparison, total, Scalar.CAST.of(real, constant)))
                .map(kept -> Math.max(Selectivities.FEW, kept.expected()));
    }

    private Optional<Double> groupSize(Step input, List<Expression> key) {
        return estimator
                .rows(input)
                .flatMap(rows ->
                        estimator.keys(input, key).map(keys -> Math.max(1, rows.expected() / keys.distinct())));
    }

    /** {@code above} gives the share of values that exceed a whole number from 0 up. */
    private static Optional<Double> share(Scalar comparison, Expression constant, DoubleUnaryOperator above) {
        if (!(constant instanceof Expression.Literal literal && literal.value() instanceof Long number)) {
            return Optional.empty();
        }
        double over = above.applyAsDouble((double) Math.max(0, number));
        double atLeast = above.applyAsDouble((double) Math.max(0, number - 1));
        double share = switch (comparison) {
            case GT -> over;
            case GE -> atLeast;
            case LT -> 1 - atLeast;
            case LE -> 1 - over;
            default -> atLeast - over;
        };
        return Optional.of(Math.max(1e-6, share));
    }
}
