package dev.stepwise.core.write.size;

import dev.stepwise.core.QueryException;
import dev.stepwise.core.catalyst.DatasetFacts;
import dev.stepwise.core.catalyst.write.ComputedRows;
import dev.stepwise.core.catalyst.write.RowSample;
import dev.stepwise.core.catalyst.write.RowSample.RowBytes;
import dev.stepwise.core.catalyst.write.ShuffledRows;
import dev.stepwise.core.catalyst.write.ShuffledRows.Piece;
import dev.stepwise.core.compile.ExpressionCompiler;
import dev.stepwise.core.plan.Quantities;
import dev.stepwise.core.plan.expr.SortKey;
import dev.stepwise.core.planner.estimate.Size;
import dev.stepwise.core.schema.ColumnNames;
import dev.stepwise.core.stats.Count;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.util.LongAccumulator;

/**
 * Runs a query into the tasks that write its files. Where the query's own last tasks are sure to fill files, they write them. Any
 * other result is shuffled first, which measures it.
 */
public final class Arranger {
    private static final String KEY = "_stepwise_key";
    private static final String POSITION = "_stepwise_position";
    private static final String ORDER = "_stepwise_order";
    private static final int MOST_PARTITIONS = 100_000;

    /** What one task holds for a destination without files, which may read it into the driver. */
    private static final double UNSIZED_TASK = 32 << 20;

    /** No format makes rows this much larger than they are in memory. */
    private static final double MOST_GROWTH = 8;

    /** By so much a guessed number of rows may be too high. */
    private static final double GUESS_ERROR = 8;

    private static final double SAMPLE_SHARE = 0.01;
    private static final double SMALLEST_SAMPLE = 1 << 20;
    private static final double LARGEST_SAMPLE = 32 << 20;
    private static final int PIECES_TO_SAMPLE = 16;

    /** What is done with the arranged rows. */
    public interface Use<T> {
        T of(Arranged rows) throws Exception;
    }

    private final Layout layout;
    private final long fileBytes;
    private final Optional<Size> estimate;
    private final int cores;
    private final List<String> stored;
    private final List<Column> order = new ArrayList<>();
    private final Dataset<Row> query;
    private final boolean local;

    /** {@code orderInFiles} has a value over the result, and its direction, for each sort key. */
    public Arranger(
            Dataset<Row> result,
            Optional<Size> estimate,
            Layout layout,
            List<Map.Entry<Column, SortKey.Direction>> orderInFiles,
            long fileBytes) {
        this.layout = layout;
        this.fileBytes = fileBytes;
        this.estimate = estimate;
        this.cores = result.sparkSession().sparkContext().defaultParallelism();
        this.stored =
                List.of(result.select(layout.columns().toArray(Column[]::new)).columns());
        List<Column> columns = new ArrayList<>(layout.columns());
        order.addAll(List.of(ColumnNames.quoted(layout.partitionColumns())));
        if (!layout.partitions().isEmpty()) {
            columns.add(functions
                    .xxhash64(layout.partitions().toArray(Column[]::new))
                    .as(KEY));
        }
        if (layout.partitions().size() > layout.partitionColumns().size()) {
            order.add(functions.col(KEY));
        }
        for (Map.Entry<Column, SortKey.Direction> key : orderInFiles) {
            columns.add(key.getKey().as(ORDER + order.size()));
            order.add(ExpressionCompiler.ordered(functions.col(ORDER + order.size()), key.getValue()));
        }
        if (ComputedRows.sorts(result)) {
            columns.add(functions.monotonically_increasing_id().as(POSITION));
            order.add(functions.col(POSITION));
        }
        this.query = result.select(columns.toArray(Column[]::new));
        this.local = new DatasetFacts(query).isLocal();
    }

    /** It throws whatever {@code use} throws. */
    public <T> T run(Use<T> use) {
        return ComputedRows.during(query, rows -> {
            Optional<Arranged> direct = direct(rows);
            if (direct.isPresent()) {
                return use.of(direct.get());
            }
            ShuffledRows shuffled = rows.shuffled(
                    Optional.of(KEY).filter(key -> !layout.partitions().isEmpty()));
            try {
                return use.of(cut(shuffled));
            } finally {
                shuffled.release();
            }
        });
    }

    private Optional<Arranged> direct(ComputedRows rows) throws IOException {
        if (layout.runsFirst() || estimate.isEmpty() || rows.tasks() == 0) {
            return Optional.empty();
        }
        Size size = estimate.get();
        if (local
                && size.high() * MOST_GROWTH <= (double) fileBytes
                && size.rows().expected() <= MOST_PARTITIONS) {
            return Optional.of(
                    arranged(rows.coalesced(1), List.of(0.0), Optional.empty(), "a few rows, written by one task"));
        }
        double error = size.rows().evidence() == Count.Evidence.GUESS ? GUESS_ERROR : 1;
        int fewest = Math.min(cores, rows.tasks());
        if (size.expected() / error * MOST_GROWTH / fewest < Cuts.SMALLEST * (double) fileBytes
                || !rows.canBeSampled(query)) {
            return Optional.empty();
        }
        RowSample sample = sample(rows, size.expected());
        Optional<RowBytes> row = encoded(sample);
        double files = row.map(bytes -> size.rows().expected() * bytes.onDisk() / (double) fileBytes)
                .orElse(0.0);
        // Each task makes files of its own for each partition, so even the rarest must fill them.
        List<Double> shares = layout.partitions().isEmpty() ? List.of(1.0) : sample.shares(KEY);
        double sure = files / error * shares.stream().min(Double::compare).orElse(0.0);
        if (sure / fewest < Cuts.SMALLEST) {
            return Optional.empty();
        }
        int tasks = Math.min(rows.tasks(), Math.max(fewest, (int) sure));
        double each = files
                / tasks
                * shares.stream().mapToDouble(Double::doubleValue).average().orElseThrow();
        return Optional.of(arranged(
                rows.coalesced(tasks),
                Collections.nCopies(tasks, each),
                row,
                "the query's own tasks write, since each has about " + Quantities.bytes(each * (double) fileBytes)
                        + " on disk" + (layout.partitions().isEmpty() ? "" : " for a partition")));
    }

    private Arranged cut(ShuffledRows rows) throws IOException {
        if (rows.keys() > MOST_PARTITIONS * 1.1) {
            throw new QueryException(
                    "the rows fall into more than " + Quantities.count(MOST_PARTITIONS) + " partitions of "
                            + layout.partitionColumns() + "; partition by something coarser. Nothing was written.");
        }
        long[] slots = rows.slotBytes();
        double shuffled = Math.max(1, (double) LongStream.of(slots).sum());
        double inMemory = Math.max(1, (double) rows.bytesInMemory());
        Optional<RowBytes> row = layout.files().isEmpty() || inMemory * MOST_GROWTH <= (double) fileBytes
                ? Optional.empty()
                : encoded(sample(
                        rows.in(Cuts.pieces(slots, rows::sourceBytes, shuffled / PIECES_TO_SAMPLE, 1)), inMemory));
        double onDisk =
                inMemory * row.map(bytes -> bytes.onDisk() / bytes.inMemory()).orElse(1.0);
        double file = (layout.files().isEmpty() ? UNSIZED_TASK : (double) fileBytes) * shuffled / onDisk;
        List<Piece> pieces = Cuts.pieces(slots, rows::sourceBytes, file, cores);
        return arranged(
                rows.in(pieces),
                pieces.stream().map(piece -> piece.bytes() / file).toList(),
                row,
                layout.files().isEmpty()
                        ? "the query ends before the destination is changed"
                        : "the rows are shuffled " + (layout.partitions().isEmpty() ? "to fill files" : "by partition")
                                + row.map(any -> ", and take about " + Quantities.bytes(onDisk) + " on disk")
                                        .orElse(""));
    }

    private static RowSample sample(ComputedRows rows, double bytesInMemory) {
        return rows.sample((long) Math.max(SMALLEST_SAMPLE, Math.min(LARGEST_SAMPLE, bytesInMemory * SAMPLE_SHARE)));
    }

    private Optional<RowBytes> encoded(RowSample sample) throws IOException {
        Layout.Files files = layout.files().orElseThrow();
        return sample.encoded(
                files.format(),
                files.options(),
                stored.stream()
                        .filter(name -> !layout.partitionColumns().contains(name))
                        .toList(),
                fileBytes);
    }

    private Arranged arranged(ComputedRows rows, List<Double> filesPerTask, Optional<RowBytes> row, String reason) {
        LongAccumulator read = query.sparkSession().sparkContext().longAccumulator();
        Dataset<Row> counted = rows.dataset(read);
        return new Arranged(
                (order.isEmpty() ? counted : counted.sortWithinPartitions(order.toArray(Column[]::new)))
                        .select(ColumnNames.quoted(stored)),
                read,
                fileBytes,
                filesPerTask,
                row,
                reason);
    }
}
