package dev.stepwise.core.write;

import static java.util.stream.Collectors.joining;

import dev.stepwise.core.QueryException;
import dev.stepwise.core.catalyst.CatalogTables;
import dev.stepwise.core.schema.ColumnNames;
import dev.stepwise.core.write.WriteRequest.Operation;
import dev.stepwise.core.write.size.SizedFiles;
import dev.stepwise.core.write.size.TrialFormat;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.DataFrameWriterV2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;

/** A catalog's table, written through its own commit. */
record TableTarget(
        SparkSession spark,
        Destination.Table table,
        WriteRequest request,
        Optional<CatalogTables.Facts> existing,
        List<String> partitionColumns)
        implements Target {
    static Target open(SparkSession spark, Destination.Table table, WriteRequest request, StructType schema)
            throws IOException {
        Optional<CatalogTables.Facts> existing = CatalogTables.find(spark, table.name());
        List<String> names = List.of(schema.fieldNames());
        List<String> asked = request.partitionBy().stream().map(names::get).toList();
        if (existing.isEmpty()) {
            TableTarget created = new TableTarget(spark, table, request, existing, asked);
            if (request.operation() == Operation.MERGE
                    && !Set.of("delta", "iceberg").contains(created.provider())) {
                throw new QueryException("cannot merge into " + table + ": that needs a Delta or Iceberg table");
            }
            return created;
        }
        if (request.operation() == Operation.CREATE) {
            throw new QueryException(
                    table + " already exists; say append(), replaceAll(), replacePartitions(...) or mergeBy(...)");
        }
        CatalogTables.Facts facts = existing.get();
        List<String> stored = List.of(facts.schema().fieldNames());
        if (stored.size() != names.size() || !stored.stream().allMatch(name -> ColumnNames.has(names, name))) {
            throw new QueryException(table + " has the columns " + stored + ", but the query gives " + names);
        }
        List<String> partitions = facts.partitionColumns().stream()
                .map(name -> names.get(ColumnNames.find(name, names).orElseThrow()))
                .toList();
        if (!asked.isEmpty() && !asked.equals(partitions)) {
            throw new QueryException(table + " is partitioned by " + partitions + ", but this write by " + asked);
        }
        if (facts.files().isEmpty() || request.operation() == Operation.APPEND) {
            return new TableTarget(spark, table, request, existing, partitions);
        }
        return PlainTableTarget.open(spark, table, request, facts, schema, partitions);
    }

    private String provider() {
        return existing.map(CatalogTables.Facts::provider)
                .or(table::provider)
                .orElseGet(() -> spark.conf().get("spark.sql.sources.default"))
                .toLowerCase(Locale.ROOT);
    }

    @Override
    public TrialFormat trials() {
        Map<String, String> options = new HashMap<>(existing.flatMap(CatalogTables.Facts::files)
                .map(CatalogTables.Files::options)
                .orElse(Map.of()));
        if (provider().equals("iceberg")) {
            options.put("compression", "zstd");
        }
        options.putAll(table.options());
        options.remove("path");
        // Beside the data, where every executor can write. Readers skip names that start with an underscore.
        String near = existing.map(CatalogTables.Facts::location)
                .or(() -> CatalogTables.pathIn(spark, table.name()).map(path -> path + "/.."))
                .filter(location -> !location.isEmpty())
                .orElseGet(() -> spark.conf().get("spark.sql.warehouse.dir"));
        return new TrialFormat(
                Set.of("orc", "json", "csv", "avro").contains(provider()) ? provider() : "parquet",
                options,
                near + "/_stepwise-trial-" + UUID.randomUUID());
    }

    @Override
    public boolean arrangesRows() {
        return existing.isPresent() && request.operation() == Operation.MERGE;
    }

    @Override
    public List<String> commit(Dataset<Row> rows) throws AnalysisException {
        Set<String> before = existing.isPresent() ? Set.copyOf(dataFiles()) : Set.of();
        Map<String, String> options = withOwnLayout(new HashMap<>(table.options()));
        if (existing.isEmpty()) {
            create(rows, options);
        } else if (arrangesRows()) {
            merge(rows);
        } else {
            write(rows, options);
        }
        return dataFiles().stream()
                .filter(file -> !before.contains(file))
                .sorted()
                .toList();
    }

    /** Keeps the table, and the session, from arranging the rows again or widening what is replaced. */
    private Map<String, String> withOwnLayout(Map<String, String> options) {
        options.putAll(SizedFiles.WHOLE_FILES);
        if (provider().equals("iceberg")) {
            options.putAll(
                    Map.of("distribution-mode", "none", "target-file-size-bytes", Long.toString(Long.MAX_VALUE)));
        } else if (provider().equals("delta")) {
            options.put("optimizeWrite", "false");
            if (existing.isPresent() && request.operation() != Operation.APPEND) {
                options.put("partitionOverwriteMode", "static");
            }
        }
        return options;
    }

    private void create(Dataset<Row> rows, Map<String, String> options) throws AnalysisException {
        var writer = rows.writeTo(table.name()).using(provider()).options(options);
        Column[] partitions = partitionColumns.stream().map(functions::col).toArray(Column[]::new);
        (partitions.length == 0
                        ? writer
                        : writer.partitionedBy(partitions[0], Arrays.copyOfRange(partitions, 1, partitions.length)))
                .create();
    }

    private void write(Dataset<Row> rows, Map<String, String> options) throws AnalysisException {
        CatalogTables.Facts facts = existing.orElseThrow();
        if (facts.files().isPresent() || facts.provider().equalsIgnoreCase("hive")) {
            if (request.operation() != Operation.APPEND) {
                throw new QueryException(
                        "cannot replace " + table + ": Spark would delete its old rows before it writes the new");
            }
            rows.to(facts.schema()).write().options(options).insertInto(table.name());
            return;
        }
        DataFrameWriterV2<Row> writer = rows.writeTo(table.name()).options(options);
        if (request.operation() == Operation.APPEND) {
            writer.append();
        } else {
            writer.overwrite(request.replaced()
                    .map(test -> request.compile(spark, test, List.of(rows.columns())))
                    .orElse(functions.lit(true)));
        }
    }

    private void merge(Dataset<Row> rows) {
        String view = "stepwise_merge_" + UUID.randomUUID().toString().replace("-", "");
        String sameKey = request.mergeKey().stream()
                .map(i -> ColumnNames.inBackticks(rows.columns()[i]))
                .map(column -> "target." + column + " <=> source." + column)
                .collect(joining(" AND "));
        rows.createOrReplaceTempView(view);
        try {
            spark.sql("MERGE INTO " + CatalogTables.quoted(spark, table.name()) + " target USING " + view
                    + " source ON " + sameKey + " WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *");
        } finally {
            spark.catalog().dropTempView(view);
        }
    }

    private List<String> dataFiles() {
        return provider().equals("iceberg")
                ? spark.table(table.name() + ".data_files").select("file_path").collectAsList().stream()
                        .map(row -> row.getString(0))
                        .toList()
                : List.of(spark.table(table.name()).inputFiles());
    }

    @Override
    public void close() {}
}
