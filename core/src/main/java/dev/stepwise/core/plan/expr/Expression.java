package dev.stepwise.core.plan.expr;

import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.type.Type;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A value computed from a row, a group or a window. */
public sealed interface Expression {

    Type type();

    default List<Expression> arguments() {
        return List.of();
    }

    /** This node and all below it, not entering subqueries. */
    default Stream<Expression> nodes() {
        List<Expression> nodes = new ArrayList<>();
        visit(nodes::add);
        return nodes.stream();
    }

    /** Planning spends much of its time here, where nested streams take several times as long. */
    private void visit(Consumer<Expression> visitor) {
        visitor.accept(this);
        for (Expression argument : arguments()) {
            argument.visit(visitor);
        }
    }

    default boolean is(Operator operator) {
        return this instanceof Apply apply && apply.operator().equals(operator);
    }

    default boolean is(Class<? extends Operator> family) {
        return this instanceof Apply apply && family.isInstance(apply.operator());
    }

    /** Whether this is arithmetic or a cast, and so null exactly where an argument is. */
    default boolean isStrict() {
        return this instanceof Apply apply
                && apply.operator() instanceof Scalar scalar
                && (scalar.isArithmetic() || scalar == Scalar.CAST);
    }

    default Expression argument(int index) {
        return arguments().get(index);
    }

    default Expression mapArguments(UnaryOperator<Expression> change) {
        return this instanceof Apply apply
                ? new Apply(
                        apply.operator(), apply.arguments().stream().map(change).toList(), apply.type())
                : this;
    }

    /** Replaces the columns for which {@code replacements} has an entry, inside subqueries too. */
    default Expression substitute(Map<Slot, ? extends Expression> replacements) {
        if (this instanceof Ref ref) {
            Expression replacement = replacements.get(ref.slot());
            return replacement == null ? this : replacement;
        }
        if (this instanceof Subquery subquery) {
            return subquery.withPlan(Plans.mapAllExpressions(subquery.plan(), e -> e.substitute(replacements)));
        }
        return mapArguments(argument -> argument.substitute(replacements));
    }

    /** The columns that this reads from its row, by way of a correlated subquery too. */
    default Set<Slot> slots() {
        Set<Slot> slots = new LinkedHashSet<>();
        visit(node -> {
            if (node instanceof Ref ref) {
                slots.add(ref.slot());
            } else if (node instanceof Subquery subquery) {
                slots.addAll(Plans.outerSlots(subquery.plan()));
            }
        });
        return slots;
    }

    /** Whether this runs user code or a subquery, so that it may be neither sampled, repeated nor moved. */
    default boolean isOpaque() {
        return nodes().anyMatch(
                        n -> n instanceof Subquery || n.is(Operator.Lambda.class) || n.is(Operator.SparkColumn.class));
    }

    /** Whether some row could make this throw, so that it may not be moved ahead of a filter. */
    default boolean canFail() {
        return nodes().anyMatch(n ->
                n instanceof Subquery || (n instanceof Apply a && a.operator().canFail() && !hasRoom(a)));
    }

    /** Floats do not overflow, and neither do decimals whose type was not cut to 38 digits. */
    private static boolean hasRoom(Apply node) {
        return (node.is(Scalar.PLUS) || node.is(Scalar.MINUS) || node.is(Scalar.TIMES))
                && (node.type().isFloating()
                        || (node.type() instanceof Type.Decimal decimal
                                && decimal.precision() < Type.Decimal.MAX_PRECISION));
    }

    /** A column. */
    record Ref(Slot slot) implements Expression {
        @Override
        public Type type() {
            return slot.type();
        }
    }

    /** A constant: a Long for any integer type, a Double for a floating one, a String for an enum. */
    record Literal(@Nullable Object value, Type type) implements Expression {}

    /** An operator applied to arguments. */
    record Apply(Operator operator, List<Expression> arguments, Type type) implements Expression {
        public Apply {
            arguments = List.copyOf(arguments);
        }
    }

    /** The single value of a plan, or whether it has a row. The plan may read the enclosing row's columns. */
    record Subquery(Step plan, boolean exists) implements Expression {
        @Override
        public Type type() {
            return exists ? Type.Atom.BOOLEAN : plan.output().get(0).type();
        }

        public Subquery withPlan(Step other) {
            return new Subquery(other, exists);
        }
    }
}
