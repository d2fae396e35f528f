package dev.stepwise.core.planner.property;

import com.google.common.collect.Sets;
import dev.stepwise.core.plan.expr.Slot;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * How the expressions that can fail, in a step and below it, show in its columns. Spark moves conditions down, copies them across
 * equalities and computes columns late, so such an expression may see other rows than the query says.
 *
 * @param guardable a test of one of these may be moved below such an expression, which then sees fewer rows
 * @param deferred these can fail, and are not computed until a later step reads them
 * @param constrained a condition below holds of these, which Spark copies to the other side of a join
 * @param hazardous of these, what Spark would copy or infer can itself fail
 */
public record Exposure(Set<Slot> guardable, Set<Slot> deferred, Set<Slot> constrained, Set<Slot> hazardous) {
    static final Exposure NONE = new Exposure(Set.of(), Set.of(), Set.of(), Set.of());

    Exposure and(Exposure other) {
        return new Exposure(
                Columns.union(guardable, other.guardable),
                Columns.union(deferred, other.deferred),
                Columns.union(constrained, other.constrained),
                Columns.union(hazardous, other.hazardous));
    }

    Exposure map(UnaryOperator<Set<Slot>> change) {
        return new Exposure(
                change.apply(guardable), change.apply(deferred), change.apply(constrained), change.apply(hazardous));
    }

    /** Without the columns of which Spark infers a test that can fail. It merges no such filters, so one of ours would stand in its way. */
    public Set<Slot> guardableUnhindered() {
        return Sets.difference(guardable, Sets.intersection(hazardous, deferred));
    }

    Exposure withDeferred(Set<Slot> other) {
        return new Exposure(guardable, other, constrained, hazardous);
    }
}
