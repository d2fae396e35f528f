package dev.stepwise.core.profile;

import dev.stepwise.core.io.footer.OrcFooter;
import dev.stepwise.core.io.footer.ParquetFooter;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.table.StoredColumn;
import dev.stepwise.core.table.TableSource;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.orc.Reader;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * Short runs of rows spread evenly over a table's files and within them, so that sorted data does not mislead. The driver
 * reads only the pages that hold them, which makes the cost independent of the table's size.
 */
final class FileSample implements Sample {
    private static final int RUN_ROWS = 512;

    /** Without a page index, each run costs its whole row group, so there are fewer. */
    private static final int UNINDEXED_RUN_ROWS = 2048;

    private static final long SEED = 1;

    private record Part(Footers.Read source, List<Run> runs) {
        int rows() {
            return runs.stream().mapToInt(Run::rows).sum();
        }
    }

    private final TableSource listing;
    private final Footers footers;
    private final Resources resources;

    private final List<Part> parts = new ArrayList<>();

    /** {@code reduction} shortens the runs by that factor, and leaves them where they are. */
    FileSample(TableSource listing, Footers footers, int size, int reduction, Resources resources) {
        this.listing = listing;
        this.footers = footers;
        this.resources = resources;
        boolean indexed =
                footers.read().stream().allMatch(source -> source.footer().isIndexed());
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
        for (Footers.Read source : footers.read()) {
            List<Long> groups = source.footer().groups();
            for (int group = 0; group < groups.size(); group++) {
                long rows = groups.get(group);
                List<Run> runs = total <= size / reduction
                        ? runs(group, rows, LongStream.of(0), size)
                        : runs(
                                group,
                                rows,
                                within(starts, offset, rows, source.footer().stride()),
                                Math.max(1, (int) Math.min(size, total) / count / reduction));
                if (!runs.isEmpty()) {
                    parts.add(new Part(source, runs));
                }
                offset += rows;
            }
        }
    }

    private LongStream within(long[] starts, long offset, long rows, int stride) {
        // Runs move only where they lie so far apart that it changes little. The last stays at the table's end.
        long last = starts[starts.length - 1];
        int step = last / starts.length > 2L * stride ? stride : 1;

        return Arrays.stream(starts)
                .filter(start -> start >= offset && start < offset + rows)
                .map(start -> start - offset - (start == last ? 0 : (start - offset) % step));
    }

    private static List<Run> runs(int group, long rows, LongStream starts, int length) {
        List<Run> runs = new ArrayList<>();
        long free = 0;
        for (long start : starts.toArray()) {
            long first = Math.max(free, Math.min(start, rows - length));
            free = Math.min(rows, first + length);
            if (free > first) {
                runs.add(new Run(group, first, (int) (free - first)));
            }
        }
        return runs;
    }

    @Override
    public List<Integer> runs() {
        return parts.stream()
                .flatMap(part -> part.runs().stream())
                .map(Run::rows)
                .toList();
    }

    @Override
    public double fraction() {
        return Math.min(1, runs().stream().mapToInt(Integer::intValue).sum() / Math.max(1, footers.storedRows()));
    }

    @Override
    public Optional<SampledColumn> column(int position, Type type) {
        return listing.column(position)
                .flatMap(stored -> resources
                        .kept()
                        .of(
                                parts.stream().map(part -> part.source().file()).toList(),
                                // The type of a table class would keep that class loaded.
                                List.of(
                                        stored,
                                        listing.partitionColumns().contains(position),
                                        type.toString(),
                                        parts.stream().map(Part::runs).toList()),
                                SampledColumn.class,
                                resources.memory(),
                                account -> read(stored, type, account)));
    }

    private Optional<SampledColumn> read(StoredColumn stored, Type type, LongConsumer account) {
        int rows = parts.stream().mapToInt(Part::rows).sum();
        account.accept((long) rows * SampledColumn.ROW_BYTES);
        SampledColumn column = new SampledColumn(type, rows);
        List<Callable<Part>> tasks = new ArrayList<>();
        int offset = 0;
        for (Part part : parts) {
            SampleTarget target = new SampleTarget(column, offset, resources.memory(), account);
            tasks.add(() -> {
                read(part, stored, target);
                return part;
            });
            offset += part.rows();
        }
        return Optional.of(column)
                .filter(any -> resources.budget().read(tasks).stream().allMatch(Optional::isPresent));
    }

    private void read(Part part, StoredColumn stored, SampleTarget target) throws IOException, InterruptedException {
        Map<String, @Nullable Object> partition = part.source().file().partition();
        if (partition.containsKey(stored.name()) || !part.source().footer().has(stored)) {
            target.column().set(target.offset(), partition.get(stored.name()));
            IntStream.range(1, part.rows())
                    .forEach(row -> target.column().repeat(target.offset(), target.offset() + row));
        } else if (part.source().footer() instanceof ParquetFooter parquet) {
            try (ParquetFileReader reader = parquet.open(footers.listed().hadoop())) {
                new ParquetColumn(
                                reader,
                                new MessageType("sample", parquet.field(stored).orElseThrow()),
                                target)
                        .read(part.runs());
            }
        } else {
            OrcFooter orc = (OrcFooter) part.source().footer();
            int position = orc.position(stored).orElseThrow();
            Closeable room = target.memory()
                    .reading(orc.storedBytes(position, part.runs().get(0).rowGroup()));
            try (room;
                    Reader reader = OrcFooter.open(footers.listed().hadoop(), orc.file())) {
                new OrcColumn(reader, position, target).read(part.runs());
            }
        }
    }
}
