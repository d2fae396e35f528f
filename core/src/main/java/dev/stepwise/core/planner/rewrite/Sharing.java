package dev.stepwise.core.planner.rewrite;

import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Quantities;
import dev.stepwise.core.plan.Shared;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Slot;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Makes one computation of a step serve several readers. */
final class Sharing {
    private Sharing() {}

    /** The step as a shared one, unless it cannot or should not be. {@code within} holds it, and all its readers. */
    static Optional<Shared> of(Step step, Collection<Slot> columns, Object identity, Step within, Site site) {
        // Changing one copy of a shared step would part it from the others.
        boolean inShared = Plans.steps(within).stream()
                .filter(Shared.class::isInstance)
                .anyMatch(shared -> Plans.holds(shared, step));
        return inShared
                        || site.prunesPartitions()
                        || !site.costs().environment().adaptive()
                        || columns.isEmpty()
                        || columns.stream().anyMatch(column -> column.type().isNested())
                ? Optional.empty()
                : Optional.of(new Shared(
                        Site.noted(
                                step.label().part("shared"),
                                "compute once",
                                "shuffling its " + Quantities.count(site.rows(step))
                                        + " rows costs less than computing them again"),
                        step,
                        Expressions.refs(
                                step.output().stream().filter(columns::contains).toList()),
                        identity));
    }

    /** The plan with each of the shared steps in place of its input.  */
    @SuppressWarnings("ReferenceEquality")
    static Step replaced(Step plan, List<Shared> steps) {

        UnaryOperator<Step> below = step -> replaced(step, steps);
        return steps.stream()
                .filter(shared -> shared.input() == plan)
                .<Step>map(shared -> shared)
                .findFirst()
                .orElseGet(() -> Plans.mapSubqueries(Plans.changeInputs(plan, below), below));
    }
}
