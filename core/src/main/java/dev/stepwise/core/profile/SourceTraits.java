package dev.stepwise.core.profile;

import dev.stepwise.core.catalyst.DatasetFacts;
import dev.stepwise.core.catalyst.DatasetTraits;
import dev.stepwise.core.io.OpenedTable;
import dev.stepwise.core.stats.Count;
import dev.stepwise.core.stats.SourceProfile;
import java.util.List;

/** Reads a source's traits off its Dataset. */
final class SourceTraits {
    private SourceTraits() {}

    /** {@code fixed} says that the stored rows cannot change between two reads of one query. */
    static SourceProfile.Traits of(OpenedTable table, boolean fixed, List<Integer> buckets, List<Integer> partitions) {
        DatasetTraits query = new DatasetTraits(table.rows());
        return new SourceProfile.Traits(
                new DatasetFacts(table.rows()).rows().orElse(Count.UNBOUNDED),
                fixed && query.isRepeatable(),
                table.hasPlainStrings(),
                buckets,
                partitions,
                query.isSorted(),
                query.failingColumns()::contains);
    }
}
