package dev.stepwise.dsl.tuning;

import dev.stepwise.core.plan.Settings;

/** The options of a step that is not a join. */
public final class Tuning extends ShuffleTuning<Tuning> {
    /** No option set. */
    public static final Tuning NONE = new Tuning(Settings.NONE);

    private Tuning(Settings settings) {
        super(settings);
    }

    @Override
    Tuning holding(Settings other) {
        return new Tuning(other);
    }
}
