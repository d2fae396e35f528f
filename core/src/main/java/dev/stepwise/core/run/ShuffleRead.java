package dev.stepwise.core.run;

import dev.stepwise.core.Internal;

/**
 * A shuffle as its step read it.
 *
 * @param input the position of the step's input that was shuffled
 * @param partitions as written
 * @param tasks that read them, once AQE had merged and split
 * @param split the skewed partitions that AQE split
 * @param local whether each task read one map task's output instead of partitions
 * @param largestBytes of a partition, compressed; like the median and the total, 0 without AQE
 */
public record ShuffleRead(
        int input,
        int partitions,
        int tasks,
        int split,
        boolean local,
        long largestBytes,
        long medianBytes,
        long totalBytes) {
    private static final int SKEW_FACTOR = 3;

    /**
     * Only Stepwise makes these.
     *
     * @hidden
     */
    @Internal
    public ShuffleRead {}

    /**
     * The share of the bytes by which the largest partition stands out; 0 where it does not.
     *
     * @hidden
     */
    @Internal
    public double hotShare() {
        return largestBytes > SKEW_FACTOR * medianBytes
                ? (double) (largestBytes - medianBytes) / (double) totalBytes
                : 0;
    }
}
