package dev.stepwise.dsl.tuning;

import dev.stepwise.core.Internal;
import dev.stepwise.core.plan.Settings;
import java.util.function.UnaryOperator;

/**
 * Turns a user's tuning into the planner's settings, so that a tuning itself offers only options.
 *
 * @hidden
 */
@Internal
public final class Tunings {
    private Tunings() {}

    /** {@code family} is any tuning of the class that {@code change} takes. */
    public static <K extends ShuffleTuning<K>> Settings changed(Settings before, K family, UnaryOperator<K> change) {
        return change.apply(family.holding(before)).settings();
    }
}
