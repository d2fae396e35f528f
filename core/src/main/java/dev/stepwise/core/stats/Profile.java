package dev.stepwise.core.stats;

import dev.stepwise.core.plan.Scan;

/** What is known of every source of a plan. */
public interface Profile {
    SourceProfile of(Scan scan);
}
