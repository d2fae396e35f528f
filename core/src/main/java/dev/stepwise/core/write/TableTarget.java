package dev.stepwise.core.write;

import static java.util.stream.Collectors.joining;
import static org.apache.spark.sql.functions.lit;

import dev.stepwise.core.QueryException;
import dev.stepwise.core.catalyst.write.CatalogTables;
import dev.stepwise.core.catalyst.write.FileFormats;
import dev.stepwise.core.catalyst.write.FileTable;
import dev.stepwise.core.schema.ColumnNames;
import dev.stepwise.core.write.WriteRequest.Operation;
import dev.stepwise.core.write.size.Arranged;
import dev.stepwise.core.write.size.Layout;
import dev.stepwise.core.write.value.StoredColumns;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.DataFrameWriterV2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

/** A catalog's table that is written through its own commit: Delta's, Iceberg's or, for an append alone, Spark's. */
final class TableTarget implements Target {
    private static final double ONE_FILE = 1.5;
    private static final int UNCOMPRESSED = 4;

    private final SparkSession spark;
    private final Destination.Table table;
    private final WriteRequest request;
    private final String provider;
    private final Optional<CatalogTables.Facts> existing;
    private final List<String> partitionColumns;

    /** What a replace may remove: the files when the write began. Iceberg goes by its snapshot instead. */
    private final Set<String> replacedFiles;

    TableTarget(
            SparkSession spark,
            Destination.Table table,
            WriteRequest request,
            String provider,
            Optional<CatalogTables.Facts> existing,
            List<String> partitionColumns) {
        new WriteChecks(request, partitionColumns)
                .ofRequest(existing.filter(facts -> !facts.hiddenPartitions().isEmpty())
                        .isPresent());
        this.spark = spark;
        this.table = table;
        this.request = request;
        this.provider = provider;
        this.existing = existing;
        this.partitionColumns = partitionColumns;

        this.replacedFiles = replacedFiles();
    }

    private boolean isIceberg() {
        return provider.equals("iceberg");
    }

    private Set<String> replacedFiles() {
        return existing.isPresent() && request.operation().replaces() && !isIceberg()
                ? Set.of(spark.table(table.name()).where(replaced()).inputFiles())
                : Set.of();
    }

    private Column replaced() {
        return request.replaced().map(test -> request.compile(spark, test)).orElse(lit(true));
    }

    @Override
    public List<String> partitionColumns() {
        return partitionColumns;
    }

    @Override
    public Prepared prepare(Dataset<Row> result) {
        StoredColumns stored = Tables.columns(result, existing, table, request);
        if (request.operation() == Operation.MERGE && existing.isPresent()) {
            return new Prepared(Layout.unsized(stored.columns()), rows -> merge(rows, stored, result));
        }
        Map<String, String> options = new HashMap<>(isIceberg() ? Map.of("compression", "zstd") : Map.of());
        existing.flatMap(CatalogTables.Facts::files).map(FileTable::options).ifPresent(options::putAll);
        options.putAll(table.options());
        options.remove("path");
        Layout layout = new Layout(
                stored.columns(),
                stored.namesOf(partitionColumns, result),
                existing.map(CatalogTables.Facts::hiddenPartitions).orElse(List.of()),
                Optional.of(new Layout.Files(FileFormats.isPlain(spark, provider) ? provider : "parquet", options)),
                !stored.added().isEmpty() || request.operation() == Operation.MERGE);
        return new Prepared(layout, rows -> {
            try {
                return write(rows, stored, result);
            } catch (RuntimeException e) {
                boolean conflicts =
                        isIceberg() && String.valueOf(e.getMessage()).startsWith("Found conflicting");
                throw conflicts ? table.conflict("while this write ran") : e;
            }
        });
    }

    private Committed write(Arranged rows, StoredColumns stored, Dataset<Row> result) throws AnalysisException {
        if (request.operation() == Operation.MERGE) {
            refuseRepeatedKeys(rows.rows(), request.namesOf(request.mergeKey()));
            rows.read().reset();
        }
        Set<String> before = dataFiles();
        // Which partitions are written is not known yet, so any change counts, but only if the query reads the table.
        boolean matters = request.operation() != Operation.REPLACE_WRITTEN_PARTITIONS
                || !Collections.disjoint(replacedFiles, List.of(result.inputFiles()));
        if (matters && !replacedFiles().equals(replacedFiles)) {
            throw table.conflict("while this write ran");
        }
        Tables.addColumns(spark, table, stored.added());
        Map<String, String> options = options(rows);
        DataFrameWriterV2<Row> writer = rows.rows().writeTo(table.name()).options(options);
        if (existing.isEmpty()) {
            Column[] partitions = ColumnNames.quoted(partitionColumns);
            writer.using(provider);
            (partitions.length == 0
                            ? writer
                            : writer.partitionedBy(partitions[0], Arrays.copyOfRange(partitions, 1, partitions.length)))
                    .create();
        } else if (!existing.get().isTransactional()) {
            rows.rows()
                    .select(ColumnNames.quoted(List.of(spark.table(table.name()).columns())))
                    .write()
                    .options(options)
                    .insertInto(table.name());
        } else if (request.operation() == Operation.APPEND) {
            writer.append();
        } else if (request.operation() == Operation.REPLACE_WRITTEN_PARTITIONS) {
            writer.overwritePartitions();
        } else {
            writer.overwrite(replaced());
        }
        return new Committed(rows.read().sum(), addedTo(before));
    }

    /** Keeps the table, and the session, from arranging the rows again or widening what is replaced. */
    private Map<String, String> options(Arranged rows) {
        Map<String, String> options = new HashMap<>(table.options());
        if (isIceberg()) {
            // Iceberg counts buffered rows uncompressed, so it would cut a small file in two that is planned as one.
            long limit = rows.bytesPerFile() * (Collections.max(rows.files()) < ONE_FILE ? UNCOMPRESSED : 1);
            options.putAll(Map.of("distribution-mode", "none", "target-file-size-bytes", Long.toString(limit)));
            if (existing.isPresent() && request.operation().replaces()) {
                options.put("isolation-level", "serializable");
                existing.get().snapshot().ifPresent(id -> options.put("validate-from-snapshot-id", id));
            }
        } else if (provider.equals("delta")) {
            options.putAll(Map.of("optimizeWrite", "false", "maxRecordsPerFile", Long.toString(rows.rowsPerFile())));
            if (existing.isPresent()
                    && Set.of(Operation.REPLACE_ALL, Operation.REPLACE_PARTITIONS)
                            .contains(request.operation())) {
                options.put("partitionOverwriteMode", "static");
            }
        } else if (existing.isPresent()) {
            // A new table would keep it as a property.
            options.put("maxRecordsPerFile", Long.toString(rows.rowsPerFile()));
        }
        return options;
    }

    private Committed merge(Arranged rows, StoredColumns stored, Dataset<Row> result) {
        List<String> key = stored.namesOf(request.namesOf(request.mergeKey()), result);
        refuseRepeatedKeys(rows.rows(), key);
        long count = rows.read().sum();
        Set<String> before = dataFiles();
        String view = "stepwise_merge_" + UUID.randomUUID().toString().replace("-", "");
        String sameKey = key.stream()
                .map(ColumnNames::inBackticks)
                .map(column -> "target." + column + " <=> source." + column)
                .collect(joining(" AND "));
        Tables.addColumns(spark, table, stored.added());
        rows.rows().createOrReplaceTempView(view);
        try {
            spark.sql("MERGE INTO " + CatalogTables.quoted(spark, table.name()) + " target USING " + view
                    + " source ON " + sameKey + " WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *");
        } finally {
            spark.catalog().dropTempView(view);
        }
        return new Committed(count, addedTo(before));
    }

    /** It reads every row once. */
    private void refuseRepeatedKeys(Dataset<Row> rows, List<String> key) {
        Column count = functions.count("*").as("_stepwise_rows");
        for (Row row : rows.groupBy(ColumnNames.quoted(key))
                .agg(count)
                .where(functions.col("_stepwise_rows").gt(1))
                .takeAsList(1)) {
            throw new QueryException(request.site() + ": a row with "
                    + IntStream.range(0, key.size())
                            .mapToObj(i -> key.get(i) + " '" + row.get(i) + "'")
                            .collect(joining(", "))
                    + " is not the only one with its merge key. Nothing was written.");
        }
    }

    private List<String> addedTo(Set<String> before) {
        return files().stream().filter(file -> !before.contains(file)).sorted().toList();
    }

    private Set<String> dataFiles() {
        return existing.isPresent() ? Set.copyOf(files()) : Set.of();
    }

    private List<String> files() {
        return isIceberg()
                ? spark.table(table.name() + ".data_files").select("file_path").collectAsList().stream()
                        .map(row -> row.getString(0))
                        .toList()
                : List.of(spark.table(table.name()).inputFiles());
    }
}
