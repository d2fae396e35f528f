package dev.stepwise.dsl.expr;

import dev.stepwise.core.Internal;
import dev.stepwise.dsl.internal.Cell;
import dev.stepwise.dsl.internal.Opaque;

/**
 * The declared type of a function's result, such as {@code asStr()} or {@code asListOf(asInt())}.
 *
 * @param <S> the class of the result, and {@code O} its nullable twin
 */
@SuppressWarnings("UnusedTypeParameter") // The methods that take it read them.
public final class Returns<T, P, S, O> extends Opaque {
    /** @hidden */
    @Internal
    public Returns(Cell declared) {
        super(declared);
    }
}
