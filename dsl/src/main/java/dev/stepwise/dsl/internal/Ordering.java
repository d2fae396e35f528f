package dev.stepwise.dsl.internal;

import dev.stepwise.core.plan.expr.SortKey;
import dev.stepwise.dsl.expr.Sort;
import java.util.List;

/** An ordering that is more than a bare expression. */
public final class Ordering<P> extends Opaque implements Sort<P> {
    public Ordering(List<SortKey> keys) {
        super(keys);
    }
}
