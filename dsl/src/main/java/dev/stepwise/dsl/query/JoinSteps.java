package dev.stepwise.dsl.query;

import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.dsl.expr.Kind;
import dev.stepwise.dsl.expr.Typed;
import dev.stepwise.dsl.table.Source;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/** Builds joins. The right side is copied first, so that a self-join cannot be ambiguous. */
final class JoinSteps {
    private JoinSteps() {}

    static Function<Relation.Lambda<? extends Typed>, Pending> join(Relation left, Join.Kind kind, Source<?> source) {
        Source.Origin origin = source.origin();
        Relation right = Relation.of(Plans.copy(origin.plan()), origin.shape());
        List<Step> scans = Plans.steps(right.plan()).stream()
                .filter(Scan.class::isInstance)
                .toList();
        String name = (kind == Join.Kind.INNER ? "" : kind.name().toLowerCase(Locale.ROOT) + " ") + "join"
                + (scans.size() == 1 ? " " + ((Scan) scans.get(0)).table().name() : "");
        List<Relation.Side> sides = Plans.concat(
                kind == Join.Kind.FULL ? padded(left) : left.sides(),
                !kind.outputsRight() ? List.of() : kind == Join.Kind.INNER ? right.sides() : padded(right));
        return condition -> {
            Expression test =
                    new Relation(left.plan(), Plans.concat(left.sides(), right.sides())).expression(condition);
            return Pending.of(
                    name, label -> new Relation(new Join(label, kind, left.plan(), right.plan(), test), sides));
        };
    }

    static Pending cross(Relation left, Source<?> source) {
        return join(left, Join.Kind.INNER, source).apply(arguments -> Kind.BOOL.<Typed>typed(Expressions.TRUE, true));
    }

    private static List<Relation.Side> padded(Relation relation) {
        return relation.sides().stream().map(Relation.Side::padded).toList();
    }
}
