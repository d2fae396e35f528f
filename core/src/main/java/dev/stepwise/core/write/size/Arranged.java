package dev.stepwise.core.write.size;

import dev.stepwise.core.catalyst.write.Gauge;
import dev.stepwise.core.catalyst.write.RowSample.RowBytes;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.util.LongAccumulator;

/**
 * A result in the tasks that write it.
 *
 * @param read counts the rows as they are read
 * @param files what each task is expected to write, in files of {@code fileBytes}
 * @param row empty where the rows are too few to fill a file
 */
public record Arranged(
        Dataset<Row> rows,
        LongAccumulator read,
        long fileBytes,
        List<Double> files,
        Optional<RowBytes> row,
        String reason) {
    /** For a writer that starts a new file at one size in every task. */
    public long bytesPerFile() {
        return (long) (Cuts.limit(files) * (double) fileBytes);
    }

    /** For a writer that counts rows, to which 0 means no limit. */
    public long rowsPerFile() {
        return row.map(bytes -> Math.max(1, Math.round((double) bytesPerFile() / bytes.onDisk())))
                .orElse(0L);
    }

    public Gauge gauge() {
        return row.map(RowBytes::gauge).orElse(Gauge.UNKNOWN);
    }
}
