package dev.stepwise.core.profile;

import dev.stepwise.core.decision.Evidence;
import dev.stepwise.core.stats.Matches;
import dev.stepwise.core.stats.Selectivity;
import java.util.BitSet;
import java.util.List;
import java.util.function.DoubleSupplier;
import java.util.function.IntPredicate;

/** The join of one table's sample with all the filtered rows of a small table. */
final class SampledJoin {
    /** An expectation weighs as much as this many matches that were seen. */
    private static final double WEIGHT_OF_EXPECTATION = 2;

    private static final double ENOUGH = 50;

    private final KeyedRows own;
    private final BitSet matched;
    private final double each;
    private final double changes;
    private final Selectivity share;

    SampledJoin(KeyedRows own, KeyedRows other) {
        SampledKey key = own.key();
        int[] rowsOf = key.counts(own.rows());
        int[] available = other.key().counts(other.rows());
        int[] partners = new int[key.values()];
        double pairs = 0;
        double complete = 0;
        for (int code = 0; code < partners.length; code++) {
            int theirs = key.hasNull(code) ? -1 : other.key().find(key, code);
            partners[code] = theirs < 0 ? 0 : available[theirs];
            pairs += (double) rowsOf[code] * partners[code];
            complete += key.hasNull(code) ? 0 : rowsOf[code];
        }
        this.own = own;
        this.changes = key.changes(own.rows());
        this.matched = key.where(own.rows(), code -> partners[code] > 0);
        this.each = Math.max(1, pairs / Math.max(1, matched.cardinality()));
        double withKey = complete / Math.max(1, own.rows().cardinality());
        this.share = observed(own.rows(), () -> withKey * keptNearby(other, available));
    }

    /** The share that the small table's filters keep of its keys within the range of the sample's. */
    private double keptNearby(KeyedRows other, int[] kept) {
        IntPredicate near = other.key().near(own.key(), own.rows());
        double all = 0;
        double passing = 0;
        for (int code = 0; code < kept.length; code++) {
            if (near.test(code)) {
                all++;
                passing += Math.min(1, kept[code]);
            }
        }
        return passing / Math.max(1, all);
    }

    /** The rows that find a partner. */
    KeyedRows matched() {
        return new KeyedRows(own.sample(), own.key(), matched);
    }

    /** Of the rows that are among all of those which earlier joins keep. */
    Matches after(List<KeyedRows> earlier) {
        BitSet rows = (BitSet) own.rows().clone();
        earlier.stream().filter(kept -> kept.sample().equals(own.sample())).forEach(kept -> rows.and(kept.rows()));
        return new Matches(earlier.isEmpty() ? share : observed(rows, share::expected), each);
    }

    /**
     * Neighbours with one key are one observation, so a table that is sorted by day may show a month twice or never. Few observations
     * are therefore drawn towards what was expected.
     */
    private Selectivity observed(BitSet rows, DoubleSupplier expectation) {
        BitSet hits = (BitSet) rows.clone();
        hits.and(matched);
        if (own.isWhole()) {
            return Selectivity.sampled(hits.cardinality(), rows.cardinality(), true);
        }
        if (hits.cardinality() * changes >= ENOUGH) {
            return Selectivity.sampled(hits.cardinality(), hits.cardinality() / changes, rows.cardinality(), false);
        }
        double seen = hits.cardinality() * changes + WEIGHT_OF_EXPECTATION;
        double share = seen
                / (rows.cardinality() * changes + WEIGHT_OF_EXPECTATION / Math.max(1e-9, expectation.getAsDouble()));
        return new Selectivity(share, Math.min(1, share * (1 + 3 / Math.sqrt(seen))), Evidence.SAMPLE);
    }
}
