package dev.stepwise.core.profile;

import dev.stepwise.core.catalyst.ParquetListing;
import dev.stepwise.core.plan.type.Type;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.schema.MessageType;

/**
 * Short runs of rows spread evenly over a table's files and within them, so that sorted data does not mislead. The driver
 * reads only the pages that hold them, which makes the cost independent of the table's size.
 */
final class ParquetSample implements Sample {
    private static final int RUN_ROWS = 512;

    /** Without a page index, every row before a run is decoded too: fewer runs, each near its row group's start. */
    private static final int UNINDEXED_RUN_ROWS = 2048;

    private static final int UNINDEXED_REACH = 131_072;
    private static final long SEED = 1;

    private record Part(Footers.Footer footer, List<ParquetColumn.Run> runs) {
        int rows() {
            return runs.stream().mapToInt(ParquetColumn.Run::rows).sum();
        }
    }

    private final ParquetListing listing;
    private final Footers footers;
    private final Resources resources;
    private final boolean indexed;
    private final List<Part> parts = new ArrayList<>();

    /** {@code thinning} shortens the runs by that factor, and leaves them where they are. */
    ParquetSample(ParquetListing listing, Footers footers, int size, int thinning, Resources resources) {
        this.listing = listing;
        this.footers = footers;
        this.resources = resources;
        this.indexed = footers.rowGroups()
                .flatMap(group -> group.getColumns().stream())
                .allMatch(chunk -> chunk.getOffsetIndexReference() != null);
        long total = footers.rowsRead();
        int count = Math.max(2, size / (indexed ? RUN_ROWS : UNINDEXED_RUN_ROWS));
        SplittableRandom random = new SplittableRandom(SEED);
        long[] starts = LongStream.range(0, count)
                .map(i -> (long) (((double) i + random.nextDouble()) * (double) total / count))
                .toArray();
        // Filters on ordered data often ask for its very start or end, such as the latest day.
        starts[0] = 0;
        starts[count - 1] = total - 1;
        long offset = 0;
        for (Footers.Footer footer : footers.read()) {
            List<BlockMetaData> groups = footer.metadata().getBlocks();
            for (int group = 0; group < groups.size(); group++) {
                long rows = groups.get(group).getRowCount();
                List<ParquetColumn.Run> runs = total <= size / thinning
                        ? runs(group, rows, LongStream.of(0), size)
                        : runs(
                                group,
                                rows,
                                within(starts, offset, rows),
                                Math.max(1, (int) Math.min(size, total) / count / thinning));
                if (!runs.isEmpty()) {
                    parts.add(new Part(footer, runs));
                }
                offset += rows;
            }
        }
    }

    private LongStream within(long[] starts, long offset, long rows) {
        double squeeze = indexed ? 1 : Math.min(1, (double) UNINDEXED_REACH / (double) rows);
        return Arrays.stream(starts)
                .filter(start -> start >= offset && start < offset + rows)
                .map(start -> (long) ((double) (start - offset) * squeeze));
    }

    private static List<ParquetColumn.Run> runs(int group, long rows, LongStream starts, int length) {
        List<ParquetColumn.Run> runs = new ArrayList<>();
        long free = 0;
        for (long start : starts.toArray()) {
            long first = Math.max(free, Math.min(start, rows - length));
            free = Math.min(rows, first + length);
            if (free > first) {
                runs.add(new ParquetColumn.Run(group, first, (int) (free - first)));
            }
        }
        return runs;
    }

    @Override
    public List<Integer> runs() {
        return parts.stream()
                .flatMap(part -> part.runs().stream())
                .map(ParquetColumn.Run::rows)
                .toList();
    }

    @Override
    public double fraction() {
        return Math.min(
                1,
                runs().stream().mapToInt(Integer::intValue).sum()
                        / Math.max(1, footers.rows().expected()));
    }

    @Override
    public Optional<SampledColumn> column(int position, Type type) {
        return listing.column(position)
                .flatMap(name -> resources
                        .kept()
                        .of(
                                parts.stream().map(part -> part.footer().file()).toList(),
                                // The type of a table class would keep that class loaded.
                                List.of(
                                        name,
                                        listing.isPartition(position),
                                        type.toString(),
                                        parts.stream().map(Part::runs).toList()),
                                SampledColumn.class,
                                resources.memory(),
                                account -> read(name, type, account)));
    }

    private Optional<SampledColumn> read(String name, Type type, LongConsumer account) {
        int rows = parts.stream().mapToInt(Part::rows).sum();
        account.accept((long) rows * SampledColumn.ROW_BYTES);
        SampledColumn column = new SampledColumn(type, rows);
        List<Callable<Part>> tasks = new ArrayList<>();
        int offset = 0;
        for (Part part : parts) {
            int first = offset;
            tasks.add(() -> {
                read(part, name, type, column, first, account);
                return part;
            });
            offset += part.rows();
        }
        return Optional.of(column)
                .filter(any -> resources.budget().read(tasks).stream().allMatch(Optional::isPresent));
    }

    private void read(Part part, String name, Type type, SampledColumn column, int offset, LongConsumer account)
            throws IOException, InterruptedException {
        ParquetListing.DataFile file = part.footer().file();
        var stored = part.footer().metadata().getFileMetaData().getSchema().getFields().stream()
                .filter(field -> field.getName().equalsIgnoreCase(name))
                .findFirst();
        if (stored.isEmpty() || file.partition().containsKey(name)) {
            column.set(offset, file.partition().get(name));
            IntStream.range(1, part.rows()).forEach(row -> column.repeat(offset, offset + row));
            return;
        }
        try (ParquetFileReader reader = new ParquetFileReader(
                footers.hadoop(),
                file.status().getPath(),
                part.footer().metadata(),
                Footers.options(footers.hadoop(), file))) {
            new ParquetColumn(
                            reader, new MessageType("sample", stored.get()), type, resources.memory(), column, account)
                    .read(part.runs(), indexed, offset);
        }
    }
}
