package dev.stepwise.core.planner.cost;

import dev.stepwise.core.stats.Count;

/** Where in their plausible ranges all estimates turn out to lie. */
public enum Scenario {
    LOW,
    EXPECTED,
    HIGH;

    double of(Count rows) {
        return switch (this) {
            case LOW -> rows.low();
            case EXPECTED -> rows.expected();
            case HIGH -> rows.high();
        };
    }
}
