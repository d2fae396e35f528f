package dev.stepwise.dsl.function;

import dev.stepwise.core.plan.expr.Frame;
import dev.stepwise.dsl.expr.Sort;
import dev.stepwise.dsl.phase.PerRow;

/** A window without an order: its aggregates see the whole partition. */
public final class UnorderedWindow extends WindowAggregates {
    UnorderedWindow(Over over) {
        super(over);
    }

    public OrderedWindow orderBy(Sort<PerRow> order) {
        return new OrderedWindow(new Over(over.partition(), order.sortKeys(), Frame.DEFAULT));
    }
}
