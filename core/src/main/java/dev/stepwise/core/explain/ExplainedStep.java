package dev.stepwise.core.explain;

import dev.stepwise.core.decision.JoinStrategy;
import dev.stepwise.core.decision.Reason;
import dev.stepwise.core.decision.Rewrite;
import dev.stepwise.core.plan.Setting;
import java.util.List;
import java.util.Optional;

/** One step's estimate, decision and reasons. {@code toString} prints them. */
public final class ExplainedStep {
    private final PlannedStep planned;

    ExplainedStep(PlannedStep planned) {
        this.planned = planned;
    }

    PlannedStep planned() {
        return planned;
    }

    public String name() {
        return planned.name();
    }

    /** The file and line of the call that made the step. */
    public String site() {
        return planned.site();
    }

    /** The positions in the explanation of the steps that it reads. */
    public List<Integer> inputs() {
        return planned.inputs();
    }

    /** The step's output, in the columns that are used; empty where nothing is known. */
    public Optional<Estimate> estimated() {
        return planned.size()
                .map(size -> new Estimate(
                        Math.round(size.rows().expected()),
                        Math.round(size.expected()),
                        size.rows().evidence()));
    }

    /** Each rule that made or changed the step. */
    public List<Rewrite> rewrites() {
        return planned.rewrites();
    }

    /** Its settings in words, or empty text. */
    public String decision() {
        return planned.settings().toString();
    }

    /** The strategy that was chosen for a join. */
    public Optional<JoinStrategy> join() {
        return planned.settings().strategy();
    }

    /** How many partitions its shuffle writes, before AQE merges any; empty where that is left to the session. */
    public Optional<Integer> partitions() {
        return planned.settings().get(Setting.PARTITIONS);
    }

    public List<Reason> reasons() {
        return planned.reasons();
    }

    /** Why the step's tuning cannot be applied. */
    public Optional<String> refusal() {
        return planned.refusal();
    }

    public Author decidedBy() {
        return planned.decidedBy();
    }

    @Override
    public String toString() {
        return planned.toString();
    }
}
