package dev.stepwise.dsl.expr;

import dev.stepwise.core.Internal;
import dev.stepwise.dsl.internal.InSubquery;

/** The values of one column of a query, for {@link Value#in(ValueSet)}. */
@SuppressWarnings("UnusedTypeParameter") // The method that takes it reads them.
public final class ValueSet<T, P> {
    final InSubquery values;

    /** @hidden */
    @Internal
    public ValueSet(InSubquery values) {
        this.values = values;
    }
}
