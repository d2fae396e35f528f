package dev.stepwise.core.stats;

/**
 * How a source's rows fare in a join.
 *
 * @param share of the rows that find a partner
 * @param each how many partners those rows find on average
 */
public record Matches(Selectivity share, double each) {}
