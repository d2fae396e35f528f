package dev.stepwise.core.tosql;

import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Slot;
import java.util.List;

/**
 * One item of a {@code FROM} clause.
 *
 * @param slots its columns, which belong to this item alone
 * @param kind how it is joined to the items before it
 */
record Source(Rows rows, List<Slot> slots, Join.Kind kind, List<Expression> on) {
    /** What the item reads. */
    sealed interface Rows {
        /** What its alias is made from. */
        String name();

        /** Whether it reads a column of an enclosing query. */
        default boolean isCorrelated() {
            return false;
        }
    }

    record Table(Scan scan) implements Rows {
        @Override
        public String name() {
            return scan.table().name();
        }
    }

    /** A query that several items read, and so a CTE. Each of them has the same step. */
    record Shared(String name, Step step, Select body) implements Rows {}

    record Nested(String name, Select body, boolean isCorrelated) implements Rows {}

    record Combined(String name, SetOperator operator, List<Select> branches, boolean isCorrelated) implements Rows {}

    /** The rows that a function, such as {@code OUTER explode}, makes of a list or a map that the items before it give. */
    record Exploded(String generator, Expression list) implements Rows {
        @Override
        public String name() {
            return "exploded";
        }
    }

    enum SetOperator {
        UNION_ALL,
        UNION,
        INTERSECT,
        EXCEPT
    }

    static Source of(Rows rows, List<Slot> slots) {
        return new Source(rows, slots, Join.Kind.INNER, List.of());
    }

    Source joined(Join.Kind how, List<Expression> conditions) {
        return new Source(rows, slots, how, conditions);
    }

    List<Expression> expressions() {
        return rows instanceof Exploded exploded ? List.of(exploded.list()) : on;
    }
}
