package dev.stepwise.core.plan;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Which step a label belongs to, through every rewrite. Two ids are the same only if they are the same object. */
public final class StepId {
    private final @Nullable StepId whole;

    public StepId() {
        this(null);
    }

    private StepId(@Nullable StepId whole) {
        this.whole = whole;
    }

    /** For a step that is made on this one's behalf. */
    StepId newPart() {
        return new StepId(this);
    }

    /** The step on whose behalf this one was made. */
    Optional<StepId> whole() {
        return Optional.ofNullable(whole);
    }

    /** That step, the one on whose behalf it was made, and so on. */
    public List<StepId> wholes() {
        return whole == null ? List.of() : Plans.concat(List.of(whole), whole.wholes());
    }
}
