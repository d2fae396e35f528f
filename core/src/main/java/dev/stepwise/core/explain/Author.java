package dev.stepwise.core.explain;

import java.util.Locale;

/** Who made a step's decision. */
public enum Author {
    /** With {@code tune}. */
    USER,
    /** The planner, from what earlier runs sampled and measured. */
    HISTORY,
    /** The planner, from this run's sample. */
    SAMPLE,
    /** The planner, from sizes alone. */
    METADATA,
    /** Nothing is set, so the session's options hold. */
    SPARK;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
