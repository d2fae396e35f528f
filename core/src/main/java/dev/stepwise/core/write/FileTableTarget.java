package dev.stepwise.core.write;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Suppliers;
import dev.stepwise.core.QueryException;
import dev.stepwise.core.catalyst.write.CatalogTables;
import dev.stepwise.core.catalyst.write.FileTable;
import dev.stepwise.core.schema.ColumnNames;
import dev.stepwise.core.write.value.StoredColumns;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * A catalog's table of plain files, written as a folder is. Spark's own overwrite deletes the old files before it writes the new, and
 * two of its appends at once destroy each other's work. The catalog changes only once the new files are written.
 */
final class FileTableTarget implements Target {
    private final SparkSession spark;
    private final Destination.Table table;
    private final WriteRequest request;
    private final String provider;
    private final Path location;
    private final Optional<CatalogTables.Facts> existing;
    private final FolderTarget folder;

    FileTableTarget(
            SparkSession spark,
            Destination.Table table,
            WriteRequest request,
            String provider,
            Path location,
            Optional<CatalogTables.Facts> existing,
            List<String> partitionColumns)
            throws IOException {
        Optional<FileTable> files = existing.flatMap(CatalogTables.Facts::files);
        Map<String, String> options =
                new HashMap<>(files.map(FileTable::options).orElse(Map.of()));
        if (existing.isPresent() && provider.matches("csv|json")) {
            // The table is read by its own options, so others would make files that it misreads.
            QueryException.throwIfAny(table.options().entrySet().stream()
                    .filter(option -> !option.getKey().matches("(?i)compression|codec|.*\\..*")
                            && options.entrySet().stream()
                                    .noneMatch(own -> own.getKey().equalsIgnoreCase(option.getKey())
                                            && own.getValue().equals(option.getValue())))
                    .map(option ->
                            table + " is not read with this write's option '" + option.getKey() + "'; leave that out")
                    .toList());
        }
        options.putAll(table.options());
        this.spark = spark;
        this.table = table;
        this.request = request;
        this.provider = provider;
        this.location = location;
        this.existing = existing;
        this.folder = new FolderTarget(
                spark,
                new Destination.Folder(provider, location.toString(), options, false),
                request,
                partitionColumns,
                files.filter(FileTable::listsPartitions).isPresent());
    }

    @Override
    public List<String> partitionColumns() {
        return folder.partitionColumns();
    }

    @Override
    public Prepared prepare(Dataset<Row> result) {
        StoredColumns stored = Tables.columns(result, existing, table, request);
        Supplier<FileTable> files = Suppliers.memoize(() -> current().files().orElseThrow())::get;
        FolderTarget.Catalog catalog = new FolderTarget.Catalog() {
            @Override
            public void prepare() {
                if (existing.isEmpty()) {
                    create(result);
                }
                Tables.addColumns(spark, table, stored.added());
            }

            @Override
            public Optional<Set<String>> partitions() {
                return Optional.of(files.get())
                        .filter(FileTable::listsPartitions)
                        .map(FileTable::partitionFolders);
            }

            @Override
            public void add(Set<String> partitions) {
                files.get().add(partitions);
            }

            @Override
            public void drop(Set<String> partitions) {
                files.get().drop(partitions);
            }
        };
        // Spark creates a table only in an empty folder.
        Prepared prepared =
                folder.prepare(result, stored, existing.isPresent() ? location : location.getParent(), catalog);
        return new Prepared(prepared.layout(), rows -> {
            Committed committed = prepared.commit().of(rows);
            files.get().refresh();
            return committed;
        });
    }

    /** Another writer may have been first, with a table that this write must then match. */
    private void create(Dataset<Row> result) {
        Map<String, String> options = table.options();
        String partitions =
                partitionColumns().stream().map(ColumnNames::inBackticks).collect(joining(", "));
        spark.sql("CREATE TABLE IF NOT EXISTS " + CatalogTables.quoted(spark, table.name()) + " ("
                + Tables.definitions(List.of(result.schema().fields())) + ") USING " + ColumnNames.inBackticks(provider)
                + (options.isEmpty()
                        ? ""
                        : options.entrySet().stream()
                                .map(option -> CatalogTables.literal(option.getKey()) + " = "
                                        + CatalogTables.literal(option.getValue()))
                                .collect(joining(", ", " OPTIONS (", ")")))
                + (partitions.isEmpty() ? "" : " PARTITIONED BY (" + partitions + ")"));
        CatalogTables.Facts made = current();
        if (!made.provider().equals(provider)
                || !made.partitionColumns().equals(partitionColumns())
                || made.files().filter(files -> files.folder().equals(location)).isEmpty()) {
            throw new QueryException(
                    "another writer has just created " + table + " in another form. Nothing was written.");
        }
        StoredColumns.of(result.schema(), made.schema(), StoredColumns.Match.FILES, false, Set.of(), table.toString());
    }

    private CatalogTables.Facts current() {
        try {
            return CatalogTables.find(spark, table.name())
                    .orElseThrow(() -> new QueryException(table + " was dropped while this write ran"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
