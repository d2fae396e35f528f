package dev.stepwise.core.stats;

import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Expression;
import java.util.List;
import java.util.Optional;

/** What is known of every source of a plan, and of the steps that have run before. */
public interface Profile {
    SourceProfile of(Scan scan);

    /** The rows that such a step put out when it last ran. */
    default Optional<Double> measuredRows(Step step) {
        return Optional.empty();
    }

    /** The nanoseconds that each row took, when such a projection last ran, with the rest of its stage. */
    default Optional<Double> measuredWork(Step step) {
        return Optional.empty();
    }

    /** The share by which one partition stood out when such an input was last shuffled by this key. */
    default double measuredSkew(Step input, List<Expression> key) {
        return 0;
    }
}
