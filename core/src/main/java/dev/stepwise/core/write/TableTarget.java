package dev.stepwise.core.write;

import static java.util.stream.Collectors.joining;

import dev.stepwise.core.QueryException;
import dev.stepwise.core.schema.ColumnNames;
import dev.stepwise.core.spark.FileFormats;
import dev.stepwise.core.write.WriteRequest.Operation;
import dev.stepwise.core.write.catalog.CatalogTables;
import dev.stepwise.core.write.catalog.FileTable;
import dev.stepwise.core.write.size.Arranged;
import dev.stepwise.core.write.size.FileLayout;
import dev.stepwise.core.write.value.StoredColumns;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.DataFrameWriterV2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

/** A catalog's table that is written through its own commit: Delta's, Iceberg's or, for an append alone, Spark's. */
final class TableTarget implements Target {
    private final SparkSession spark;
    private final Destination.Table table;
    private final WriteRequest request;
    private final String provider;
    private final Optional<CatalogTables.Facts> existing;
    private final List<String> partitionColumns;

    private final TableCommit format;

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
        this.format = switch (provider) {
            case "delta" -> new DeltaCommit(spark, table, request, existing.isPresent());
            case "iceberg" -> new IcebergCommit(spark, request.operation(), existing);
            default -> new TableCommit.OfSpark(existing.isPresent());
        };
    }

    @Override
    public List<String> partitionColumns() {
        return partitionColumns;
    }

    @Override
    public Prepared prepare(Dataset<Row> result) {
        StoredColumns stored = Tables.columns(result, existing, table, request);
        if (!stored.added().isEmpty() && !format.addsColumns()) {
            throw new QueryException(
                    "cannot add columns to " + table
                            + " in one step with its rows, so a failed write would leave them behind; add them first with ALTER TABLE");
        }
        if (request.operation() == Operation.MERGE && existing.isPresent()) {
            return new Prepared(
                    FileLayout.unsized(stored.columns()),
                    rows -> commit(rows, stored, target -> merge(target, rows, stored, result)));
        }
        Map<String, String> options = new HashMap<>(format.fileDefaults());
        existing.flatMap(CatalogTables.Facts::files).map(FileTable::options).ifPresent(options::putAll);
        options.putAll(table.options());
        options.remove("path");
        FileLayout layout = new FileLayout(
                stored.columns(),
                stored.namesOf(partitionColumns, result),
                existing.map(CatalogTables.Facts::hiddenPartitions).orElse(List.of()),
                Optional.of(new FileLayout.Files(FileFormats.isPlain(spark, provider) ? provider : "parquet", options)),
                // A merge checks the keys first.
                request.operation() == Operation.MERGE || format.mayReadTwice(result),
                existing.filter(CatalogTables.Facts::isTransactional).isPresent());
        return new Prepared(layout, rows -> commit(rows, stored, target -> write(target, rows, stored, result)));
    }

    private Committed commit(Arranged rows, StoredColumns stored, TableCommit.Statement statement)
            throws AnalysisException, IOException {
        Set<String> before = existing.isPresent() ? Set.copyOf(format.dataFiles(spark, table.name())) : Set.of();
        try {
            format.run(table.name(), stored, statement);
        } catch (RuntimeException e) {
            throw format.isConflict(e) && request.operation().replaces() ? table.conflict("while this write ran") : e;
        }
        return new Committed(
                rows.count(),
                format.dataFiles(spark, table.name()).stream()
                        .filter(file -> !before.contains(file))
                        .sorted()
                        .toList());
    }

    private void write(String target, Arranged rows, StoredColumns stored, Dataset<Row> result)
            throws AnalysisException, IOException {
        if (request.operation() == Operation.MERGE) {
            checkKeys(rows.rows(), stored.namesOf(request.namesOf(request.mergeKey()), result));
        }
        Map<String, String> options = new HashMap<>(table.options());
        options.putAll(format.options(rows, stored));
        Dataset<Row> written = format.written(rows);
        DataFrameWriterV2<Row> writer = written.writeTo(target).options(options);
        if (existing.isEmpty()) {
            Column[] partitions = ColumnNames.quoted(partitionColumns);
            writer.using(provider);
            (partitions.length == 0
                            ? writer
                            : writer.partitionedBy(partitions[0], Arrays.copyOfRange(partitions, 1, partitions.length)))
                    .create();
        } else if (!existing.get().isTransactional()) {
            Runnable insert = () -> written.select(
                            ColumnNames.quoted(List.of(spark.table(table.name()).columns())))
                    .write()
                    .options(options)
                    .insertInto(table.name());
            Optional<Path> folder = CatalogTables.folder(spark, table.name(), existing.get());
            if (folder.isPresent()) {
                // Spark's writes to one folder share a temporary one, which the first to end deletes.
                FolderTarget.recovered(spark, folder.get(), options).inTurn(insert);
            } else {
                insert.run();
            }
        } else if (request.operation() == Operation.APPEND) {
            writer.append();
        } else if (request.operation() == Operation.REPLACE_WRITTEN_PARTITIONS) {
            writer.overwritePartitions();
        } else {
            writer.overwrite(request.replacedRows(spark));
        }
    }

    private void merge(String target, Arranged rows, StoredColumns stored, Dataset<Row> result)
            throws AnalysisException, IOException {
        List<String> key = stored.namesOf(request.namesOf(request.mergeKey()), result);
        checkKeys(rows.rows(), key);
        String sameKey = key.stream()
                .map(ColumnNames::inBackticks)
                .map(column -> "target." + column + " = source." + column)
                .collect(joining(" AND "));
        String merge = stored.added().isEmpty() ? "MERGE" : "MERGE WITH SCHEMA EVOLUTION";
        TableCommit.Statement statement =
                source -> spark.sql(merge + " INTO " + CatalogTables.quoted(spark, target) + " target USING " + source
                        + " source ON " + sameKey + " WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *");
        statement.onView(rows.rows());
    }

    /** The error names no key's value, since it may well be logged. */
    private void checkKeys(Dataset<Row> rows, List<String> key) {
        Column[] columns = ColumnNames.quoted(key);
        Column hasNull =
                Stream.of(columns).map(Column::isNull).reduce(Column::or).orElseThrow();
        for (Row row : rows.groupBy(columns)
                .agg(functions.count("*").as("_stepwise_rows"))
                .where(hasNull.or(functions.col("_stepwise_rows").gt(1)))
                .select(hasNull)
                .takeAsList(1)) {
            throw new QueryException(request.site() + ": a row "
                    + (row.getBoolean(0) ? "has a null in its merge key " : "is not the only one with its merge key ")
                    + key + ". Nothing was written.");
        }
    }
}
