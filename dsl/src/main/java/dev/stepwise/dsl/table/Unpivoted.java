package dev.stepwise.dsl.table;

import dev.stepwise.core.Internal;
import dev.stepwise.dsl.internal.Cell;
import dev.stepwise.dsl.internal.Opaque;
import java.util.List;

/** The columns of an {@code unpivot}, whose values have the class {@code V}. */
@SuppressWarnings("UnusedTypeParameter") // The method that takes it reads it.
public final class Unpivoted<V> extends Opaque {
    /** @hidden */
    @Internal
    public Unpivoted(List<Cell> columns) {
        super(columns);
    }
}
