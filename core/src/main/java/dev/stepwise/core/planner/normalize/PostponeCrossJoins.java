package dev.stepwise.core.planner.normalize;

import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.planner.property.RowOrder;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Lets an input that has no condition yet wait for the one that connects it. Spark does this for plain joins, but cannot
 * once they carry hints and tags.
 */
public final class PostponeCrossJoins {
    private PostponeCrossJoins() {}

    public static Step apply(Step plan) {
        return Plans.bottomUp(
                plan, step -> step instanceof Join join && join.kind() == Join.Kind.INNER ? swapped(join) : step);
    }

    private static Step swapped(Join join) {
        if (!(join.left() instanceof Join cross
                        && cross.kind() == Join.Kind.INNER
                        && cross.condition().equals(Expressions.TRUE)
                        && cross.label().tuning().isEmpty())
                || RowOrder.readsPosition(join)) {
            return join;
        }
        // Spark starts from the left, and a condition that can fail must see no other pairs than it would there.
        for (Join.Side side : join.condition().canFail() ? List.of(Join.Side.LEFT) : List.of(Join.Side.values())) {
            Step early = cross.input(side);
            Set<Slot> visible =
                    Set.copyOf(Plans.concat(early.output(), join.right().output()));
            Map<Boolean, List<Expression>> parts = Expressions.conjuncts(join.condition()).stream()
                    .collect(Collectors.partitioningBy(part -> visible.containsAll(part.slots())));
            Join first = new Join(
                    join.label(),
                    Join.Kind.INNER,
                    early,
                    join.right(),
                    Expressions.and(parts.getOrDefault(true, List.of())));
            if (!first.keyPairs().isEmpty()) {
                return new Join(
                        cross.label(),
                        Join.Kind.INNER,
                        swapped(first),
                        cross.input(side.other()),
                        Expressions.and(parts.getOrDefault(false, List.of())));
            }
        }
        return join;
    }
}
