package dev.stepwise.core.plan;

import java.util.Optional;

/** One thing that can be decided for a step, with the Spark option that it stands for, if any. */
public enum Setting {
    JOIN("join", ""),
    /** The measured size up to which a side is broadcast. */
    BROADCAST_THRESHOLD("broadcastThreshold", ""),
    /** Makes the join strategy conditional: it is used only if its side, once measured, is within this size. */
    MEMORY_LIMIT("memoryLimit", ""),
    PARTITIONS("partitions", ""),
    ADVISORY_SIZE("advisorySize", "spark.sql.adaptive.advisoryPartitionSizeInBytes"),
    MIN_PARTITIONS("minPartitions", "spark.sql.adaptive.coalescePartitions.minPartitionNum"),
    PARALLELISM_FIRST("parallelismFirst", "spark.sql.adaptive.coalescePartitions.parallelismFirst"),
    COALESCE("coalesce", "spark.sql.adaptive.coalescePartitions.enabled"),
    SKEW("skew", "spark.sql.adaptive.skewJoin.enabled"),
    SKEW_FACTOR("skewFactor", "spark.sql.adaptive.skewJoin.skewedPartitionFactor"),
    SKEW_THRESHOLD("skewThreshold", "spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes"),
    FORCE_SPLIT("forceSplit", ""),
    LOCAL_READER("localShuffleReader", "spark.sql.adaptive.localShuffleReader.enabled"),
    /** Whether a source is read by one task, or a sort runs in the one that also finishes the aggregate below it. */
    IN_ONE_TASK("inOneTask", ""),
    /** Whether rows are grouped in a hash table before they are shuffled. */
    PARTIAL_AGGREGATE("partialAggregate", ""),
    FILE_SIZE("fileSize", ""),
    REWRITES("rewrites", "");

    private final String method;
    private final String sparkOption;

    Setting(String method, String sparkOption) {
        this.method = method;
        this.sparkOption = sparkOption;
    }

    public Optional<String> sparkOption() {
        return sparkOption.isEmpty() ? Optional.empty() : Optional.of(sparkOption);
    }

    /** Whether this belongs to the shuffle, which several steps may share, rather than to one step. */
    public boolean isOfShuffle() {
        return switch (this) {
            case PARTITIONS, ADVISORY_SIZE, MIN_PARTITIONS, PARALLELISM_FIRST, COALESCE -> true;
            default -> false;
        };
    }

    /** A value of this setting as people read it. Sizes are the only values held as a Long. */
    public String show(Object value) {
        return method + "=" + (value instanceof Long bytes ? Quantities.bytes(bytes.doubleValue()) : value);
    }

    @Override
    public String toString() {
        return method;
    }
}
