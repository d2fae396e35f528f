package dev.stepwise.dsl.query;

import dev.stepwise.core.plan.Copies;
import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.type.Type.Atom;
import dev.stepwise.dsl.expr.Kind;
import dev.stepwise.dsl.expr.Typed;
import dev.stepwise.dsl.internal.CallSite;
import dev.stepwise.dsl.internal.Internals;
import dev.stepwise.dsl.internal.Origin;
import dev.stepwise.dsl.table.Source;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Builds joins. The right side is copied first, so that a self-join cannot be ambiguous. */
final class JoinSteps {
    private JoinSteps() {}

    static Function<Relation.Lambda<? extends Typed>, Pending> join(Relation left, Join.Kind kind, Source<?> source) {
        Relation right = copy(source);
        String name =
                (kind == Join.Kind.INNER ? "" : kind.name().toLowerCase(Locale.ROOT) + " ") + "join" + tableOf(right);
        List<Relation.Side> sides = Plans.concat(
                kind == Join.Kind.FULL ? padded(left) : left.sides(),
                !kind.outputsRight() ? List.of() : kind == Join.Kind.INNER ? right.sides() : padded(right));
        return condition -> {
            Expression test = Typos.checked(
                    new Relation(left.plan(), Plans.concat(left.sides(), right.sides())).expression(condition),
                    left.plan(),
                    right.plan());
            if (!RowSteps.hasCorrelatedSubquery(test)) {
                return Pending.of(
                        name, label -> new Relation(new Join(label, kind, left.plan(), right.plan(), test), sides));
            }
            // Spark takes such a subquery only in a filter, which means the same after an inner join alone.
            Map<Boolean, List<Expression>> parts = Expressions.conjuncts(test).stream()
                    .collect(Collectors.partitioningBy(RowSteps::hasCorrelatedSubquery));
            List<Expression> after = kind == Join.Kind.INNER
                    ? parts.getOrDefault(true, List.of())
                    : List.of(
                            CallSite.mistake(
                                    Atom.BOOLEAN,
                                    "Spark cannot run a correlated scalar subquery in this join's condition; add it as a column of one side first"));
            Expression on = Expressions.and(parts.getOrDefault(false, List.of()));
            return Pending.of(
                    name,
                    label -> new Relation(
                            Filter.of(label.helper(), new Join(label, kind, left.plan(), right.plan(), on), after),
                            sides));
        };
    }

    static Pending cross(Relation left, Source<?> source) {
        return join(left, Join.Kind.INNER, source).apply(arguments -> Kind.BOOL.<Typed>typed(Expressions.TRUE, true));
    }

    static Relation copy(Source<?> source) {
        Origin origin = Internals.originOf(source);
        return Relation.of(Copies.reusing(origin.plan()), origin.shape());
    }

    static List<Relation.Side> padded(Relation relation) {
        return relation.sides().stream().map(Relation.Side::padded).toList();
    }

    /** For a step's name: a space and the one table that the side reads, or nothing. */
    static String tableOf(Relation side) {
        Step step = side.plan();
        while (step.children().size() == 1) {
            step = step.children().get(0);
        }
        return step instanceof Scan scan ? " " + scan.table().name() : "";
    }
}
