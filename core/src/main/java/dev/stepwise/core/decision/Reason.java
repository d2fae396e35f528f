package dev.stepwise.core.decision;

import dev.stepwise.core.Internal;

/** Why a step has its settings. Code goes by the kind; the words are for people. */
public record Reason(Kind kind, String words) {
    /**
     * Only Stepwise makes these.
     *
     * @hidden
     */
    @Internal
    public Reason {}

    /** What a reason is about. */
    public enum Kind {
        USER_TUNING,
        /** The planner must leave the step as it is. */
        HOLD,
        JOIN_STRATEGY,
        PARTITIONING,
        SKEW,
        PARTIAL_AGGREGATE,
        /** The step has no shuffle to itself. */
        SHARED_SHUFFLE,
        /** The session cannot apply some of the settings. */
        NOT_APPLIED,
        /** A setting holds in place of an option that the job has set. */
        OVERRULED,
        /** How a write encodes its files. */
        ENCODING;

        /** @hidden */
        @Internal
        public Reason because(String words) {
            return new Reason(this, words);
        }
    }

    @Override
    public String toString() {
        return words;
    }
}
