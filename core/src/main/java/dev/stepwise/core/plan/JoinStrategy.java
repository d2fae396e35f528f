package dev.stepwise.core.plan;

/** How a join runs. The side is the one that is held in memory. */
public enum JoinStrategy {
    BROADCAST_LEFT,
    BROADCAST_RIGHT,
    HASH_LEFT,
    HASH_RIGHT,
    SORT_MERGE,
    /** Adaptive execution chooses, once it has shuffled a side and knows its size. */
    ADAPTIVE;

    public static JoinStrategy broadcast(Join.Side side) {
        return side == Join.Side.LEFT ? BROADCAST_LEFT : BROADCAST_RIGHT;
    }

    public static JoinStrategy hash(Join.Side side) {
        return side == Join.Side.LEFT ? HASH_LEFT : HASH_RIGHT;
    }

    public boolean isBroadcast() {
        return this == BROADCAST_LEFT || this == BROADCAST_RIGHT;
    }

    public boolean isHash() {
        return this == HASH_LEFT || this == HASH_RIGHT;
    }

    public Join.Side side() {
        return this == BROADCAST_LEFT || this == HASH_LEFT ? Join.Side.LEFT : Join.Side.RIGHT;
    }

    /** Whether Spark has an operator that runs such a join this way. */
    public boolean canRun(Join join) {
        if (!isBroadcast()) {
            return this == ADAPTIVE
                    || (!join.keyPairs().isEmpty()
                            && (this != HASH_LEFT || join.kind().outputsRight()));
        }
        return join.kind() == Join.Kind.INNER || (this == BROADCAST_RIGHT && join.kind() != Join.Kind.FULL);
    }

    @Override
    public String toString() {
        return isBroadcast()
                ? "broadcast " + side()
                : isHash() ? "shuffled hash, building " + side() : this == SORT_MERGE ? "sort-merge" : "left to AQE";
    }
}
