package dev.stepwise.core.stats;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Slot;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;

/**
 * What is known of one scan, in terms of its slots. An implementation may measure when it is asked, so only open
 * questions cost anything; it never throws, and is empty where it does not know.
 */
public interface SourceProfile {
    SourceProfile UNKNOWN = new SourceProfile() {
        @Override
        public Traits traits() {
            return Traits.UNKNOWN;
        }
    };

    /**
     * What holds of a source for certain.
     *
     * @param sparkRows the rows that Spark infers from the size on disk, on which it decides to broadcast
     * @param repeatable whether two reads in one query see the same rows
     * @param plainStrings whether strings are equal only when their bytes are, there being no collation
     * @param buckets the columns by which the rows are already hash-partitioned
     * @param partitions the columns by which the files are kept in folders
     * @param sorted whether the rows may come in an order that their own query asks for
     * @param computed whether that query may compute the column at a position in a way that can fail
     */
    record Traits(
            double sparkRows,
            boolean repeatable,
            boolean plainStrings,
            List<Integer> buckets,
            List<Integer> partitions,
            boolean sorted,
            IntPredicate computed,
            Storage storage) {
        public static final Traits UNKNOWN =
                new Traits(0, false, false, List.of(), List.of(), true, column -> true, Storage.PLAIN);

        /** Of rows that are read as they are stored. */
        public static Traits stored(
                double sparkRows,
                boolean repeatable,
                boolean plainStrings,
                List<Integer> buckets,
                List<Integer> partitions) {
            return new Traits(
                    sparkRows, repeatable, plainStrings, buckets, partitions, false, column -> false, Storage.PLAIN);
        }

        public Traits withSparkRows(double rows) {
            return new Traits(rows, repeatable, plainStrings, buckets, partitions, sorted, computed, storage);
        }

        public Traits withStorage(Storage other) {
            return new Traits(sparkRows, repeatable, plainStrings, buckets, partitions, sorted, computed, other);
        }
    }

    Traits traits();

    /** The rows that will be read, given filters that may prune whole partitions; they are not otherwise applied. */
    default Optional<Count> rows(List<Expression> filters) {
        return Optional.empty();
    }

    /** The same as far as it can be told without a sample, to see whether the source has changed. */
    default Optional<Count> volume(List<Expression> filters) {
        return rows(filters);
    }

    /** The share of {@link #rows} that pass all the filters. */
    default Optional<Selectivity> selectivity(List<Expression> filters) {
        return Optional.empty();
    }

    default Optional<Width> width(Slot column, List<Expression> filters) {
        return Optional.empty();
    }

    /** Among the rows that pass the filters. */
    default Optional<KeyStats> keys(List<Expression> key, List<Expression> filters) {
        return Optional.empty();
    }

    /** Among the rows that pass the filters, the share whose key differs from that of the row before. */
    default Optional<Double> changes(List<Expression> key, List<Expression> filters) {
        return Optional.empty();
    }

    /** Of the rows that pass the filters and may find the earlier partners. Empty unless the partner's table is small enough to be read whole. */
    default Optional<Matches> matches(Partner partner, List<Partner> earlier, List<Expression> filters) {
        return Optional.empty();
    }

    /** Among the rows that pass the filters and lie within the range of the partner's keys, as few days of a calendar do. */
    default Optional<KeyStats> keysNear(Partner partner, List<Expression> key, List<Expression> filters) {
        return Optional.empty();
    }

    /** Of rows from all over the source that pass the filters. */
    default Optional<Positions> positions(List<Expression> values, List<Expression> filters) {
        return Optional.empty();
    }

    /** How many files are opened to read it. */
    default Optional<Integer> files() {
        return Optional.empty();
    }

    /** The size of the files that are read, given filters that may prune whole partitions. */
    default Optional<StoredFiles> storedFiles(List<Expression> filters) {
        return Optional.empty();
    }

    /** The average number of elements of a list column. */
    default Optional<Double> listLength(Slot column) {
        return Optional.empty();
    }
}
