package dev.stepwise.core.write.size;

import dev.stepwise.core.QueryException;
import dev.stepwise.core.compile.ExpressionCompiler;
import dev.stepwise.core.decision.Evidence;
import dev.stepwise.core.plan.Quantities;
import dev.stepwise.core.plan.expr.SortKey;
import dev.stepwise.core.planner.estimate.Size;
import dev.stepwise.core.profile.probe.DatasetFacts;
import dev.stepwise.core.schema.ColumnNames;
import dev.stepwise.core.write.rows.ComputedRows;
import dev.stepwise.core.write.rows.RowSample;
import dev.stepwise.core.write.rows.RowSample.RowBytes;
import dev.stepwise.core.write.rows.RowsChanged;
import dev.stepwise.core.write.rows.ShuffledRows;
import dev.stepwise.core.write.rows.ShuffledRows.Piece;
import dev.stepwise.core.write.rows.ShuffledRows.Slot;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.slf4j.LoggerFactory;

/**
 * Runs a query into the tasks that write its files. Where the query's own last tasks are sure to fill files, or the planner says so, they write them. Any
 * other result is shuffled first, which measures it.
 */
public final class Arranger {
    private static final String HIDDEN = "_stepwise_partition";
    private static final String POSITION = "_stepwise_position";
    private static final String ORDER = "_stepwise_order";
    private static final int MOST_PARTITIONS = 100_000;
    private static final double KEY_COUNT_ERROR = 1.05;

    /** Spark shuffles a tenth faster into at most 200, and from 2,000 on keeps only the average size of the smaller blocks. */
    private static final int FEW_SLOTS = 199;

    private static final int MANY_SLOTS = 1999;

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
    private static final int TRIES = 3;

    /** What is done with the arranged rows. */
    public interface Use<T> {
        T of(Arranged rows) throws Exception;
    }

    private final FileLayout layout;
    private final long fileBytes;
    private final Optional<Size> estimate;
    private final Optional<Integer> ownTasks;
    private final int cores;
    private final List<String> stored;
    private final List<String> key;
    private final List<Column> order = new ArrayList<>();
    private final Dataset<Row> query;

    /**
     * Takes a result and how it is to be stored.
     *
     * @param ownTasks how many of the query's own tasks may write, where the planner has found that a shuffle does not pay
     * @param orderInFiles a value over the result, and its direction, for each sort key
     */
    public Arranger(
            Dataset<Row> result,
            Optional<Size> estimate,
            Optional<Integer> ownTasks,
            FileLayout layout,
            List<Map.Entry<Column, SortKey.Direction>> orderInFiles,
            long fileBytes) {
        this.layout = layout;
        this.fileBytes = fileBytes;
        this.estimate = estimate;
        this.ownTasks = ownTasks;
        this.cores = result.sparkSession().sparkContext().defaultParallelism();
        this.stored =
                List.of(result.select(layout.columns().toArray(Column[]::new)).columns());
        List<Column> columns = new ArrayList<>(layout.columns());
        this.key = new ArrayList<>(layout.partitionColumns());
        for (Column hidden : layout.hiddenPartitions()) {
            columns.add(hidden.as(HIDDEN + key.size()));
            key.add(HIDDEN + key.size());
        }
        order.addAll(List.of(ColumnNames.quoted(key)));
        for (Map.Entry<Column, SortKey.Direction> sort : orderInFiles) {
            columns.add(sort.getKey().as(ORDER + order.size()));
            order.add(ExpressionCompiler.ordered(functions.col(ORDER + order.size()), sort.getValue()));
        }
        if (ComputedRows.sorts(result)) {
            columns.add(functions.monotonically_increasing_id().as(POSITION));
            order.add(functions.col(POSITION));
        }
        this.query = result.select(columns.toArray(Column[]::new));
    }

    /** It starts over if Spark's own retries have changed the rows, and otherwise throws whatever {@code use} throws. */
    public <T> T run(Use<T> use) {
        AtomicBoolean used = new AtomicBoolean();
        for (int round = 1; ; round++) {
            try {
                // A new Dataset, which reuses no stage of the last round.
                return run(round == 1 ? query : query.select("*"), rows -> {
                    used.set(true);
                    return use.of(rows);
                });
            } catch (Exception e) {
                RowsChanged changed = ExceptionUtils.throwableOfType(e, RowsChanged.class);
                if (changed == null) {
                    throw e;
                }
                if (round == TRIES || (used.get() && !layout.repeatable())) {
                    throw new QueryException(changed.getMessage() + ". Nothing was written; run it again.", e);
                }
                LoggerFactory.getLogger(Arranger.class).warn("A write starts over: {}", changed.getMessage());
            }
        }
    }

    private <T> T run(Dataset<Row> execution, Use<T> use) {
        return ComputedRows.during(execution, rows -> {
            Optional<RowSample> sample = mayFillFiles(rows)
                    ? Optional.of(sample(rows, estimate.orElseThrow().expected()))
                    : Optional.empty();
            Optional<RowBytes> row = sample.isPresent() ? encoded(sample.get()) : Optional.empty();
            Optional<Arranged> direct = isFewRows() && rows.tasks() > 0 && !rows.needsShuffle()
                    ? Optional.of(arranged(
                            rows.coalesced(1),
                            OptionalLong.empty(),
                            List.of(0.0),
                            row,
                            "a few rows, written by one task"))
                    : asPlanned(rows, row).or(() -> row.flatMap(bytes -> direct(rows, sample.orElseThrow(), bytes)));
            if (direct.isPresent()) {
                return use.of(direct.get());
            }
            boolean fewKeys = cores <= FEW_SLOTS / 4
                    && sample.filter(some -> some.shares(key).size() <= FEW_SLOTS / 2)
                            .isPresent();
            ShuffledRows shuffled = rows.shuffled(key, key.isEmpty() ? 1 : fewKeys ? FEW_SLOTS : MANY_SLOTS);
            try {
                return use.of(cut(shuffled, row));
            } finally {
                shuffled.release();
            }
        });
    }

    private boolean isFewRows() {
        return !layout.runsFirst()
                && estimate.filter(size -> size.high() * MOST_GROWTH <= (double) fileBytes
                                && size.rows().expected() <= MOST_PARTITIONS)
                        .isPresent()
                && new DatasetFacts(query).isLocal();
    }

    private boolean mayFillFiles(ComputedRows rows) {
        return !layout.runsFirst()
                && rows.tasks() > 0
                && estimate.filter(size -> size.expected() / error(size) * MOST_GROWTH / Math.min(cores, rows.tasks())
                                >= (double) fileBytes)
                        .isPresent()
                && rows.canBeSampled(query);
    }

    private static double error(Size size) {
        return size.rows().evidence() == Evidence.GUESS ? GUESS_ERROR : 1;
    }

    private Optional<Arranged> direct(ComputedRows rows, RowSample sample, RowBytes row) {
        Size size = estimate.orElseThrow();
        double files = size.rows().expected() * row.onDisk() / (double) fileBytes;
        // Each task makes files of its own for each partition, so even the rarest must fill them.
        List<Double> shares = sample.shares(key);
        double sure = files / error(size) * Collections.min(shares);
        // Spark merges tasks by where their input lies, which would lose an order.
        int fewest = ComputedRows.sorts(query) ? rows.tasks() : Math.min(cores, rows.tasks());
        if (sure / fewest < Cuts.SMALLEST) {
            return Optional.empty();
        }
        int tasks = sure / rows.tasks() >= Cuts.SMALLEST
                ? rows.tasks()
                : cores * Math.max(1, (int) Math.round(sure / cores));
        double each = files
                / tasks
                * shares.stream().mapToDouble(Double::doubleValue).average().orElseThrow();
        return Optional.of(arranged(
                rows.coalesced(tasks),
                OptionalLong.empty(),
                Collections.nCopies(tasks, each),
                Optional.of(row),
                "the query's own tasks write, since each has about " + Quantities.bytes(each * (double) fileBytes)
                        + " on disk" + (key.isEmpty() ? "" : " for a partition")));
    }

    private Optional<Arranged> asPlanned(ComputedRows rows, Optional<RowBytes> row) {
        return ownTasks.filter(any -> !layout.runsFirst()
                        && layout.hiddenPartitions().isEmpty()
                        && rows.tasks() > 0
                        && !rows.needsShuffle())
                .map(most -> Math.min(most, rows.tasks()))
                .map(tasks -> arranged(
                        rows.coalesced(tasks),
                        OptionalLong.empty(),
                        Collections.nCopies(tasks, 1.0),
                        row,
                        "the query's own tasks write, since a shuffle would cost more than the files that it saves"));
    }

    private Arranged cut(ShuffledRows rows, Optional<RowBytes> known) throws IOException {
        List<Slot> slots = rows.slots();
        if (slots.stream().mapToDouble(Slot::keys).sum() > MOST_PARTITIONS * KEY_COUNT_ERROR) {
            throw new QueryException(
                    "the rows fall into more than " + Quantities.count(MOST_PARTITIONS) + " partitions of "
                            + layout.partitionColumns() + "; partition by something coarser. Nothing was written.");
        }
        double shuffled = Math.max(1, slots.stream().mapToDouble(Slot::bytes).sum());
        double inMemory = Math.max(1, (double) rows.bytesInMemory());
        Optional<RowBytes> row =
                known.isPresent() || layout.files().isEmpty() || inMemory * MOST_GROWTH <= (double) fileBytes
                        ? known
                        : encoded(sample(
                                rows.in(Cuts.pieces(slots, rows::sourceBytes, shuffled / PIECES_TO_SAMPLE, 1)),
                                inMemory));
        double onDisk =
                inMemory * row.map(bytes -> bytes.onDisk() / bytes.inMemory()).orElse(1.0);
        double file = (layout.files().isEmpty() ? UNSIZED_TASK : (double) fileBytes) * shuffled / onDisk;
        List<Piece> pieces = Cuts.pieces(slots, rows::sourceBytes, file, cores);
        return arranged(
                rows.in(pieces),
                OptionalLong.of(rows.rowCount()),
                pieces.stream().map(piece -> piece.bytesPerKey() / file).toList(),
                row,
                layout.files().isEmpty()
                        ? "the query ends before the destination is changed"
                        : "the rows are shuffled " + (key.isEmpty() ? "to fill files" : "by partition")
                                + row.map(any -> ", and take about " + Quantities.bytes(onDisk) + " on disk")
                                        .orElse(""));
    }

    private static RowSample sample(ComputedRows rows, double bytesInMemory) {
        return rows.sample((long) Math.max(SMALLEST_SAMPLE, Math.min(LARGEST_SAMPLE, bytesInMemory * SAMPLE_SHARE)));
    }

    private Optional<RowBytes> encoded(RowSample sample) throws IOException {
        FileLayout.Files files = layout.files().orElseThrow();
        return sample.encoded(
                files.format(),
                files.options(),
                stored.stream()
                        .filter(name -> !layout.partitionColumns().contains(name))
                        .toList(),
                fileBytes);
    }

    private Arranged arranged(
            ComputedRows rows, OptionalLong count, List<Double> filesPerTask, Optional<RowBytes> row, String reason) {
        return new Arranged(
                rows,
                all -> (order.isEmpty() ? all : all.sortWithinPartitions(order.toArray(Column[]::new)))
                        .select(ColumnNames.quoted(stored)),
                count,
                query.sparkSession().sparkContext().longAccumulator(),
                fileBytes,
                filesPerTask,
                row,
                reason);
    }
}
