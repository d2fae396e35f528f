package dev.stepwise.core.profile;

import java.util.BitSet;

/** The rows of a sample that pass some filters, and their key. */
record KeyedRows(Sample sample, SampledKey key, BitSet rows) {
    /** Those whose key lies within the range of the other's. */
    KeyedRows near(KeyedRows other) {
        return new KeyedRows(sample, key, key.where(rows, key.near(other.key, other.rows)));
    }

    boolean isWhole() {
        return sample.fraction() == 1;
    }
}
