package dev.stepwise.core.planner.estimate;

import dev.stepwise.core.plan.Quantities;
import dev.stepwise.core.stats.Count;

/** Rows, and their bytes in Spark's memory: expected, plausibly reached, and certainly not exceeded. */
public record Size(Count rows, double rowBytes, double atMost) {

    public double expected() {
        return rows.expected() * rowBytes;
    }

    public double high() {
        return Math.min(atMost, rows.high() * rowBytes);
    }

    @Override
    public String toString() {
        return Quantities.rows(rows.expected()) + ", " + Quantities.bytes(expected());
    }
}
