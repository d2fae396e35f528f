package dev.stepwise.dsl.function;

import dev.stepwise.core.Internal;

/** What {@code row(...)} gives, so that javac's message is short, where it has not one column for each name, or mixes plain columns with aggregates without {@code key(...)}. */
public final class WrongValueCountOrMissingKey {
    /** @hidden */
    @Internal
    public WrongValueCountOrMissingKey() {}
}
