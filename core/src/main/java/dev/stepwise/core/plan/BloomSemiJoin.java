package dev.stepwise.core.plan;

import dev.stepwise.core.plan.expr.Slot;
import java.util.Set;

/**
 * A semi join by Bloom filter: it keeps every row that the exact one would, and a few more. So it stands only below a join
 * that drops those.
 */
public final class BloomSemiJoin extends Step {
    /** The extension's function that tests a key. */
    public static final String TEST = "stepwise_might_contain";

    private final Join exact;
    private final long capacity;

    public BloomSemiJoin(Join exact, long capacity) {
        super(exact.label(), exact.inputs(), exact.outputSet(), exact.expressions());
        this.exact = exact;
        this.capacity = capacity;
    }

    /** Its condition is nothing but equalities of keys of one type. */
    public Join exact() {
        return exact;
    }

    /** The number of keys that the filter is sized for. */
    public long capacity() {
        return capacity;
    }

    @Override
    public Set<Slot> filterable() {
        return outputSet();
    }

    @Override
    public <R> R accept(Visitor<R> visitor) {
        return visitor.bloomSemiJoin(this);
    }

    @Override
    public Step map(Mapper m) {
        return new BloomSemiJoin(exact.map(m), capacity);
    }
}
