package dev.stepwise.dsl.expr;

import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.expr.SortKey;
import dev.stepwise.dsl.internal.Internals;
import dev.stepwise.dsl.internal.Ordering;
import java.util.List;

/** An ordering. A bare expression orders ascending, with nulls first. */
public interface Sort<P> {
    /** Breaks ties by another ordering. */
    default Sort<P> then(Sort<P> next) {
        return new Ordering<>(Plans.concat(Internals.sortKeysOf(this), Internals.sortKeysOf(next)));
    }

    /** {@code NULLS FIRST}, the default when ascending. */
    default Sort<P> nullsFirst() {
        return withNulls(true);
    }

    /** {@code NULLS LAST}, the default when descending. */
    default Sort<P> nullsLast() {
        return withNulls(false);
    }

    private Sort<P> withNulls(boolean first) {
        List<SortKey> keys = Internals.sortKeysOf(this);
        SortKey last = keys.get(keys.size() - 1);
        return new Ordering<>(Plans.concat(
                keys.subList(0, keys.size() - 1),
                List.of(new SortKey(
                        last.value(), new SortKey.Direction(last.direction().ascending(), first)))));
    }
}
