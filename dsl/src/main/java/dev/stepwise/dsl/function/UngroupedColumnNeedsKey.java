package dev.stepwise.dsl.function;

/** What {@code row(...)} gives, so that javac's message is short, where it mixes plain columns with aggregates. Put {@code key(...)} around each column that the row is grouped by. */
public final class UngroupedColumnNeedsKey {
    UngroupedColumnNeedsKey() {}
}
