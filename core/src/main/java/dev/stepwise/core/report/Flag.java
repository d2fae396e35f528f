package dev.stepwise.core.report;

import dev.stepwise.core.Internal;

/** Something about a step that deserves a look. */
public record Flag(Kind kind, String text) {
    /**
     * Only Stepwise makes these.
     *
     * @hidden
     */
    @Internal
    public Flag {}

    /** What is flagged. */
    public enum Kind {
        /** Spark did not do what the step was tuned or planned to. */
        NOT_HONOURED,
        /** The estimated rows were off tenfold or more. */
        ESTIMATE_OFF,
        /** One task did all of a step's work, and there was much of it. */
        ONE_TASK,
        /** One task read far more than the others. */
        SKEW,
        SPILL,
        /** A native engine left the step to Spark's own operators. */
        FELL_BACK,
        /** A write has left many files that are far smaller than it aims at. */
        SMALL_FILES
    }
}
