package dev.stepwise.core.planner.estimate;

import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Slot;
import java.util.List;
import java.util.Set;

/**
 * Spark skips the partitions of a table that a filtered side of a join cannot match. It does so only if that side is broadcast
 * exactly as it was first planned, so such a join is neither rewritten nor measured first.
 */
public record RuntimePruning(Estimator estimator, long broadcastThreshold) {
    /** Whether Spark, left alone, would prune by the keys of this side. */
    public boolean prunesBy(Join join, Join.Side side, Set<Slot> columns) {
        Step keys = join.input(side);
        return !join.keepsUnmatched(side.other())
                && isPartitioned(join, side.other())
                && Plans.steps(keys).stream().anyMatch(Filter.class::isInstance)
                && estimator.sparkWouldBroadcast(keys, columns, broadcastThreshold);
    }

    /** Whether a key of this side is a column by which its table is kept in partitions. */
    public boolean isPartitioned(Join join, Join.Side side) {
        return Expressions.slots(join.keys(side)).stream()
                .flatMap(slot -> Origin.of(join.input(side), List.of(slot.ref())).stream())
                .anyMatch(origin -> Expressions.slots(origin.expressions()).stream()
                        .anyMatch(column -> isPartition(origin.scan(), column)));
    }

    private boolean isPartition(Scan scan, Slot column) {
        return estimator
                        .source(scan)
                        .traits()
                        .partitions()
                        .contains(scan.output().indexOf(column))
                || scan.table().facts().partitionColumns().contains(column.name());
    }
}
