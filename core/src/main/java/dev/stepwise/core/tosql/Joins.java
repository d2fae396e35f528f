package dev.stepwise.core.tosql;

import dev.stepwise.core.plan.Explode;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.tosql.Select.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;

/** Adds an item to a {@code FROM} clause. */
final class Joins {
    private Joins() {}

    static Select joined(Join step, Select leftInput, Select rightInput) {
        Select left = merges(step, Join.Side.LEFT, leftInput) ? leftInput : leftInput.nested();
        Select right = merges(step, Join.Side.RIGHT, rightInput) ? rightInput : rightInput.nested();
        Select both = rows(
                Plans.concat(left.sources(), right.sources()),
                List.of(),
                Plans.concat(left.columns(), right.columns()));
        boolean inner = step.kind() == Join.Kind.INNER;
        Set<Slot> own = both.slots();
        List<Expression> on = new ArrayList<>(inner ? List.of() : right.where());
        List<Expression> where = new ArrayList<>(Plans.concat(left.where(), inner ? right.where() : List.of()));
        int matches = 0;
        for (Expression part : Expressions.conjuncts(step.condition().substitute(both.definitions()))) {
            if (own.containsAll(part.slots())) {
                on.add(matches++, part);
            } else {
                // Only an inner join can read an enclosing query, and Spark wants that in a filter.
                where.add(part);
            }
        }
        return rows(
                Plans.concat(left.sources(), List.of(right.sources().get(0).joined(step.kind(), List.copyOf(on)))),
                List.copyOf(where),
                step.kind().outputsRight() ? both.columns() : left.columns());
    }

    /** Whether the side's filter and columns can wait until after the join, or its filter can go into {@code ON}. */
    private static boolean merges(Join step, Join.Side side, Select rows) {
        boolean fitsInFrom = side == Join.Side.RIGHT
                ? rows.sources().size() == 1
                : rows.sources().stream().noneMatch(source -> source.rows() instanceof Source.Exploded);
        // A column that is computed after the join would not be null in the rows that have no match.
        boolean padded = step.kind().outputsRight() && step.keepsUnmatched(side.other());
        boolean filtersInOn = side == Join.Side.RIGHT && step.kind() != Join.Kind.INNER;
        boolean filterMoves = step.kind() != Join.Kind.FULL
                && !(filtersInOn
                        && rows.where().stream()
                                .anyMatch(part ->
                                        part.canFail() || !part.subqueries().isEmpty()));
        return fitsInFrom
                && (!padded || rows.onlyRenames())
                && (rows.where().isEmpty() || filterMoves)
                && canPrecede(rows, step.condition());
    }

    static Select exploded(Explode step, Select input) {
        Select rows = canPrecede(input, step.list()) ? input : input.nested();
        Select added = Generators.of(step.list().substitute(rows.definitions()), step.element());
        return rows(
                Plans.concat(rows.sources(), added.sources()),
                rows.where(),
                Plans.concat(rows.columns(), added.columns()));
    }

    /** An expression in {@code FROM} comes before {@code WHERE}, so one that can fail would lose that guard. */
    private static boolean canPrecede(Select rows, Expression inFrom) {
        return rows.endsAtWhere()
                && Inlining.isPossible(rows, List.of(inFrom))
                && (rows.where().isEmpty()
                        || !inFrom.substitute(rows.definitions()).canFail());
    }

    private static Select rows(List<Source> sources, List<Expression> where, List<Column> columns) {
        return new Select(sources, where, Optional.empty(), columns, List.of(), OptionalInt.empty());
    }
}
