package dev.stepwise.core.profile;

import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import dev.stepwise.core.decision.Evidence;
import dev.stepwise.core.io.OpenedTable;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.stats.Count;
import dev.stepwise.core.stats.KeyStats;
import dev.stepwise.core.stats.Selectivity;
import dev.stepwise.core.stats.StoredFiles;
import dev.stepwise.core.stats.Width;
import dev.stepwise.core.table.DataFile;
import dev.stepwise.core.table.DataFiles;
import dev.stepwise.core.table.StoredColumn;
import dev.stepwise.core.table.TableSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A table of Parquet or ORC files: sizes from its metadata and footers, and the rest from a sample of the partitions that the filters leave. */
final class FileProfile implements TableReader {
    /** A question about wide columns gets a sample that is smaller by a power of this. */
    private static final int REDUCTION = 4;

    /** Where the footers hide a column's width, sixteen short runs show it. */
    private static final int ROWS_FOR_WIDTH = 8192;

    private static final int REDUCTION_FOR_WIDTH = 32;

    /** A table of up to this many samples' rows, such as a calendar, is read whole. */
    private static final int WHOLE_UP_TO = 4;

    /** Up to this many rows, a sample visits most pages whatever its size, so a smaller one saves nothing. */
    private static final int FEW_PAGES_ROWS = 1_000_000;

    private record SampleSize(List<Expression> pruning, int rows, int reduction) {}

    private final OpenedTable source;
    private final TableSource listing;
    private final List<Slot> columns;
    private final Pruning pruning;
    private final Resources resources;
    private final Map<List<Expression>, Optional<Footers>> byPruning = new HashMap<>();
    private final List<DataFiles> listings = new CopyOnWriteArrayList<>();
    private final Supplier<Double> timesAsLarge = Suppliers.memoize(this::measureAgainstTable)::get;
    private final Map<SampleSize, SampleStats> samples = new HashMap<>();

    FileProfile(OpenedTable source, TableSource listing, Pruning pruning, Resources resources) {
        this.source = source;
        this.listing = listing;
        this.columns = pruning.columns();
        this.pruning = pruning;
        this.resources = resources;
    }

    @Override
    public Traits traits() {
        return SourceTraits.of(
                        source,
                        listing.outline(),
                        listing.isPinned()
                                && IntStream.range(0, columns.size())
                                        .allMatch(i -> listing.column(i).isPresent()),
                        listing.buckets(),
                        listing.partitionColumns())
                .withStorage(listing.storage());
    }

    @Override
    public Optional<Count> rows(List<Expression> filters) {
        return files(filters).map(files -> {
            if (!isStoodFor(filters)) {
                return files.rows();
            }
            double rows = files.rows().expected() * timesAsLarge.get();
            return new Count(rows, rows * 2, Count.UNBOUNDED, Evidence.SAMPLE);
        });
    }

    @Override
    public Optional<Count> knownRows(List<Expression> filters) {
        return rows(filters);
    }

    @Override
    public boolean prunesBy(List<Expression> filters) {
        return unpruned(filters).isEmpty();
    }

    @Override
    public Optional<Selectivity> selectivity(List<Expression> filters) {
        return prunesBy(filters)
                ? Optional.of(Selectivity.ALL)
                : sample(List.of(), filters).map(sample -> sample.selectivity(unpruned(filters)));
    }

    @Override
    public Optional<Width> width(Slot column, List<Expression> filters) {
        int rows = Math.min(ROWS_FOR_WIDTH, resources.limits().rows());
        return files(filters)
                .flatMap(files -> listing.column(columns.indexOf(column))
                        .flatMap(files::width)
                        .or(() -> rows > 0 && files.canBeSampled()
                                ? sample(files, new SampleSize(pruning(filters), rows, REDUCTION_FOR_WIDTH))
                                        .width(column)
                                : Optional.empty()));
    }

    /** Without a width, a table of long repeated texts would pass for tiny. */
    @Override
    public Optional<Width> knownWidth(Slot column, List<Expression> filters) {
        return width(column, filters);
    }

    @Override
    public Optional<KeyStats> keys(List<Expression> key, List<Expression> filters) {
        return sample(key, filters)
                .flatMap(sample -> sample.keys(key, unpruned(filters)))
                .flatMap(keys -> files(filters).map(files -> inAllPartitions(keys, key, files)));
    }

    /** A key that holds a partition column has other values in each partition whose files were not sampled. */
    private KeyStats inAllPartitions(KeyStats sampled, List<Expression> key, Footers files) {
        List<String> names = key.stream()
                .map(part -> part.is(Scalar.CAST) ? part.argument(0) : part)
                .flatMap(part ->
                        part instanceof Expression.Ref ref ? Stream.of(columns.indexOf(ref.slot())) : Stream.empty())
                .filter(pruning.partitions()::contains)
                .flatMap(position -> listing.column(position).stream())
                .map(StoredColumn::name)
                .toList();
        if (names.isEmpty()) {
            return sampled;
        }
        double factor = partitions(files.listed().files().stream(), names)
                / partitions(files.read().stream().map(Footers.Read::file), names);
        double rows = files.storedRows();
        return factor > 1
                ? new KeyStats(
                        Math.min(rows, sampled.distinct() * factor),
                        Math.min(rows, sampled.domain() * factor),
                        sampled.nullShare(),
                        Maps.transformValues(sampled.frequent(), share -> share / factor))
                : sampled;
    }

    private static double partitions(Stream<DataFile> files, List<String> columns) {
        return (double)
                files.map(file -> columns.stream().map(file.partition()::get).toList())
                        .distinct()
                        .count();
    }

    @Override
    public Optional<Double> changes(List<Expression> key, List<Expression> filters) {
        return sample(key, filters).flatMap(sample -> sample.changes(key, unpruned(filters)));
    }

    @Override
    public Optional<Double> listLength(Slot column) {
        return files(List.of())
                .flatMap(files -> listing.column(columns.indexOf(column)).flatMap(files::listLength));
    }

    @Override
    public Optional<StoredFiles> storedFiles(List<Expression> filters) {
        return files(filters)
                .filter(any -> !isStoodFor(filters))
                .map(files -> new StoredFiles(
                        files.listed().files().size(),
                        DataFiles.bytes(files.listed().files())));
    }

    @Override
    public Optional<Integer> files() {
        return files(List.of()).map(files -> files.listed().files().size());
    }

    @Override
    public Stream<Long> versions() {
        return listing.storage().mayGrow()
                ? listings.stream().flatMap(listed -> listed.versions().stream())
                : Stream.empty();
    }

    @Override
    public boolean isReadWhole(List<Expression> filters) {
        return rows(filters)
                .filter(rows ->
                        rows.atMost() <= WHOLE_UP_TO * resources.limits().rows())
                .isPresent();
    }

    /** The largest whose widest column stays within a question's memory. */
    @Override
    public Optional<SampleStats> sample(List<Expression> key, List<Expression> filters) {
        return files(filters).filter(Footers::canBeSampled).map(files -> {
            int rows = files.storedRows() > FEW_PAGES_ROWS
                    ? resources.sampleRows().getAsInt()
                    : resources.limits().rows();
            double widest = Expressions.slots(Plans.concat(key, unpruned(filters))).stream()
                    .filter(slot -> Width.isText(slot.type()) && columns.contains(slot))
                    .flatMap(slot -> width(slot, filters).stream())
                    .mapToDouble(width -> SampleMemory.VALUE_BYTES + 2 * width.average())
                    .max()
                    .orElse(0);
            if (isReadWhole(filters)
                    && files.storedRows() * (SampleMemory.VALUE_BYTES + widest)
                            <= (double) resources.memory().shareOfAQuestion() / 2) {
                return sample(
                        files,
                        new SampleSize(pruning(filters), resources.limits().rows() * WHOLE_UP_TO, 1));
            }
            double bytes = Math.min(rows, files.storedRows()) * (SampleMemory.VALUE_BYTES + widest);
            int reduction = 1;
            while (bytes / reduction > (double) resources.memory().shareOfAQuestion() && reduction < rows) {
                reduction *= REDUCTION;
            }
            return sample(files, new SampleSize(pruning(filters), rows, reduction));
        });
    }

    private SampleStats sample(Footers files, SampleSize size) {
        return samples.computeIfAbsent(
                size,
                any -> new SampleStats(
                        source.rows(),
                        new FileSample(listing, files, size.rows(), size.reduction(), resources),
                        columns,
                        resources.memory()));
    }

    /** Whether the question is about the whole table, and is answered from the partitions that the query reads. */
    private boolean isStoodFor(List<Expression> filters) {
        return listing.storage().live()
                && !listing.isPruned()
                && pruning.of(filters).isEmpty()
                && !pruning.ofQuery().isEmpty();
    }

    private double measureAgainstTable() {
        return listing.timesAsLargeAs(files(List.of()).orElseThrow().listed().files());
    }

    private List<Expression> pruning(List<Expression> filters) {
        return isStoodFor(filters) ? pruning.ofQuery() : pruning.of(filters);
    }

    @Override
    public List<Expression> unpruned(List<Expression> filters) {
        return pruning.of(filters).isEmpty()
                        || files(filters)
                                .filter(files -> files.listed().filtered())
                                .isEmpty()
                ? filters
                : pruning.others(filters);
    }

    private Optional<Footers> files(List<Expression> filters) {
        return byPruning.computeIfAbsent(pruning(filters), tests -> {
            Callable<DataFiles> list = () -> listing.files(pruning.condition(source.spark(), tests));
            // Spark and Delta list by jobs, which must end with the budget.
            return (listing.storage().live() ? resources.budget().query(list) : Budget.attempt(list)).flatMap(files -> {
                listings.add(files);
                return Footers.read(files, resources);
            });
        });
    }
}
