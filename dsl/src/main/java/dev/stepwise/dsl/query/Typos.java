package dev.stepwise.dsl.query;

import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.plan.type.Type.Atom;
import dev.stepwise.dsl.internal.CallSite;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Finds the conditions in which one lambda parameter was written for another. They compile, and turn a join into a cross join. */
final class Typos {
    private Typos() {}

    static Expression checked(Expression condition) {
        return flagged(
                condition,
                condition
                        .nodes()
                        .filter(Typos::equatesColumns)
                        .filter(test -> test.argument(0).equals(test.argument(1)))
                        .findFirst()
                        .map(test -> "'" + names(test)
                                + "' is compared with itself; one side should come from another lambda parameter"));
    }

    static Expression checked(Expression condition, Step left, Step right) {
        Expression checked = checked(condition);
        boolean relatesSides = Expressions.conjuncts(condition).stream()
                .anyMatch(part -> !left.provides(part) && !right.provides(part));
        return relatesSides || !checked.equals(condition)
                ? checked
                : flagged(
                        condition,
                        condition
                                .nodes()
                                .filter(Typos::equatesColumns)
                                .findFirst()
                                .map(
                                        test -> "'" + names(test)
                                                + "' are on the same side of the join, and nothing relates its two sides; to pair all rows, use crossJoin"));
    }

    private static boolean equatesColumns(Expression test) {
        return (test.is(Scalar.EQ) || test.is(Scalar.EQ_NULL_SAFE))
                && test.arguments().stream().allMatch(side -> !side.slots().isEmpty() && side.isDeterministic());
    }

    private static String names(Expression test) {
        return test.slots().stream().map(Slot::name).collect(Collectors.joining("' and '"));
    }

    private static Expression flagged(Expression condition, Optional<String> problem) {
        return problem.map(text -> Expressions.and(List.of(condition, CallSite.mistake(Atom.BOOLEAN, text))))
                .orElse(condition);
    }
}
