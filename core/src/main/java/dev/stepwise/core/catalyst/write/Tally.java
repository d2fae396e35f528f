package dev.stepwise.core.catalyst.write;

import java.util.HashSet;
import org.apache.spark.util.AccumulatorV2;

/** Counts the bytes of rows, and their distinct keys from the hashes that end in six zero bits. */
final class Tally extends AccumulatorV2<Long, Long> {
    private static final long serialVersionUID = 1;
    private static final int THINNING = 64;
    private static final int MOST_HASHES = 4096;

    private final HashSet<Long> hashes = new HashSet<>();
    private long bytes;

    void count(long hash, int rowBytes) {
        bytes += rowBytes;
        if (hash != 0 && hash % THINNING == 0) {
            add(hash);
        }
    }

    long bytes() {
        return bytes;
    }

    long keys() {
        return (long) hashes.size() * THINNING;
    }

    @Override
    public void add(Long hash) {
        if (hashes.size() < MOST_HASHES) {
            hashes.add(hash);
        }
    }

    @Override
    public void merge(AccumulatorV2<Long, Long> other) {
        bytes += ((Tally) other).bytes;
        ((Tally) other).hashes.forEach(this::add);
    }

    @Override
    public boolean isZero() {
        return bytes == 0 && hashes.isEmpty();
    }

    @Override
    public AccumulatorV2<Long, Long> copy() {
        Tally copy = new Tally();
        copy.merge(this);
        return copy;
    }

    @Override
    public void reset() {
        bytes = 0;
        hashes.clear();
    }

    @Override
    public Long value() {
        return bytes;
    }
}
