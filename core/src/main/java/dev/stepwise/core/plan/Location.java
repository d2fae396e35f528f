package dev.stepwise.core.plan;

/** Where a table's rows are. Opaque to the plan; the {@code io} package opens it. */
public interface Location {
    /** For messages: a path or a name, never a value. */
    String describe();
}
