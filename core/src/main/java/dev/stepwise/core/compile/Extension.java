package dev.stepwise.core.compile;

/**
 * Says that the session has the extension, which reads tags and keeps them out of results.
 *
 * @param broadcastBudget what it may let the query's broadcasts take together
 */
public record Extension(long broadcastBudget) {}
