package dev.stepwise.core.profile;

import dev.stepwise.core.catalyst.table.DataFile;
import dev.stepwise.core.catalyst.table.StoredColumn;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.apache.hadoop.conf.Configuration;

/** What one data file says of itself, and the way to its values. */
interface Footer {
    /** A value inside a list or struct takes a cell of its own, and padding. */
    int NESTED_CELL = 16;

    /** At each level around it, it may also be alone in an array or a struct, with that one's header. */
    int MOST_PER_LEVEL = 32;

    /** What a column's values take in memory, beside the row's own cell for each. */
    record Bytes(double usual, double most) {
        static final Bytes NONE = new Bytes(0, 0);

        /** Of so many values, each within so many lists and structs. */
        static Bytes of(long bytes, long values, int levels) {
            return new Bytes(
                    (double) bytes + (levels > 0 ? (double) values * NESTED_CELL : 0),
                    (double) bytes + (double) values * levels * MOST_PER_LEVEL);
        }

        Bytes plus(Bytes other) {
            return new Bytes(usual + other.usual, most + other.most);
        }
    }

    /** Where sampled values go: into the rows of {@code column} from {@code offset} on. {@code account} is told of the bytes that they take. */
    record Target(SampledColumn column, int offset, SampleMemory memory, LongConsumer account) {
        void keep(int row, Object value) {
            account.accept(SampleMemory.bytesOf(value));
            column.set(row, value);
        }
    }

    /** {@code account} is told of the bytes that the footer takes. */
    static Footer read(Configuration hadoop, DataFile file, LongConsumer account) throws IOException {
        return switch (file.format()) {
            case PARQUET -> ParquetFooter.read(hadoop, file.status(), account);
            case ORC -> OrcFooter.read(hadoop, file.status(), account);
            case OTHER -> throw new IOException("the file has no footer");
        };
    }

    /** The rows of each row group or stripe. */
    List<Long> groups();

    /** Whether a run can be reached without decoding all rows of its group before it. */
    boolean isIndexed();

    /** A run is reached soonest where it starts at a multiple of this, within its group. */
    default int stride() {
        return 1;
    }

    boolean has(StoredColumn column);

    /** Empty where an encoding hides the size: a dictionary can make a column a hundredth of what it is in memory. */
    Optional<Bytes> bytes(StoredColumn column);

    /** How many elements a list column has in all rows. */
    long elements(StoredColumn column);

    /** The runs are of one group, ascending and disjoint. */
    void read(Configuration hadoop, StoredColumn column, List<Run> runs, Target target)
            throws IOException, InterruptedException;
}
