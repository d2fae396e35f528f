package dev.stepwise.core.decision;

import dev.stepwise.core.Internal;

/** What a rule did to a step, and why. */
public record Rewrite(Kind kind, String reason) {
    /**
     * Only Stepwise makes these.
     *
     * @hidden
     */
    @Internal
    public Rewrite {}

    /** The rewrites, under the names that the manual gives them. */
    public enum Kind {
        ORDER_JOINS("order joins"),
        SEMI_JOIN_REDUCTION("filter by the other side"),
        BLOOM_FILTER("Bloom filter of the other side"),
        UNMATCHED_AS_ANTI_JOIN("unmatched rows by an anti join"),
        RANGES_IN_BINS("ranges in bins"),
        JOIN_EACH_ALTERNATIVE("a join for each alternative"),
        NOT_IN_AS_ANTI_JOIN("not in by an anti join"),
        ONE_SCAN("one scan for several aggregates"),
        WINDOW_IN_RANGES("window in ranges"),
        MOVING_FRAMES("moving frames from running ones"),
        COMPUTE_ONCE("compute once"),
        DISTINCT_KEYS_FIRST("distinct keys first"),
        AGGREGATE_BEFORE_JOIN("aggregate before the join"),
        GROUP_FINELY_FIRST("group finely first"),
        SEPARATE_DISTINCT_COUNTS("separate distinct counts"),
        WINDOW_AS_JOIN("window as a join"),
        FIRST_ROW_BY_AGGREGATE("first row by an aggregate"),
        BROADCAST_OUTER_SIDE("broadcast the outer side"),
        NULL_KEYS_AROUND_JOIN("null keys around the join"),
        HOT_KEYS_APART("hot keys apart"),
        SPREAD_EXPLODING_KEYS("spread exploding keys"),
        SEARCH_BEFORE_MATCHING("search before matching"),
        SUM_IN_INTEGERS("sum in integers"),
        COMPUTE_LATE("compute after the join"),
        REPEATED_KEYS_APART("repeated keys apart"),
        ONE_PASS("one pass for a union"),
        ONE_PARSE("one parse for several fields"),
        ORDER_WINDOWS("order windows");

        private final String title;

        Kind(String title) {
            this.title = title;
        }

        @Override
        public String toString() {
            return title;
        }
    }

    @Override
    public String toString() {
        return kind + ": " + reason;
    }
}
