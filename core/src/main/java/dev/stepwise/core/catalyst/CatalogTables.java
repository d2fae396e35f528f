package dev.stepwise.core.catalyst;

import static java.util.stream.Collectors.joining;

import dev.stepwise.core.QueryException;
import dev.stepwise.core.schema.ColumnNames;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogUtils;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/** What a write must know of a catalog's table. */
public final class CatalogTables {
    private static final Set<String> PLAIN_FORMATS = Set.of("parquet", "orc", "json", "csv", "avro");

    /** {@code files} is present where the table is nothing but files, with no transactions. */
    public record Facts(
            String provider,
            String location,
            StructType schema,
            List<String> partitionColumns,
            Optional<Files> files) {}

    /** {@code isOneFolder} says that writing the table's folder is all it takes to write the table. */
    public record Files(Map<String, String> options, boolean isOneFolder) {}

    private CatalogTables() {}

    public static Optional<Facts> find(SparkSession spark, String name) throws IOException {
        // Delta's catalog says of every path that it is a table.
        Optional<Path> log = pathIn(spark, name).map(path -> new Path(path, "_delta_log"));
        if ((log.isPresent()
                        && !log.get()
                                .getFileSystem(SessionState.hadoopConfiguration(spark))
                                .exists(log.get()))
                || !spark.catalog().tableExists(name)) {
            return Optional.empty();
        }
        Dataset<Row> table = spark.table(name);
        List<String> columns = List.of(table.columns());
        Map<String, String> details = new HashMap<>();
        List<String> partitions = new ArrayList<>();
        String section = "";
        for (Row line :
                spark.sql("DESCRIBE TABLE EXTENDED " + quoted(spark, name)).collectAsList()) {
            String key = line.getString(0);
            if (key.startsWith("# ") && !key.equals("# col_name")) {
                section = key;
            } else if (section.equals("# Partition Information")) {
                columns.stream()
                        .filter(column -> column.equals(key)
                                || ColumnNames.inBackticks(column).equals(key))
                        .forEach(partitions::add);
            } else if (section.equals("# Detailed Table Information")) {
                details.put(key, line.getString(1));
            }
        }
        return Optional.of(new Facts(
                details.getOrDefault("Provider", ""),
                details.getOrDefault("Location", ""),
                table.schema(),
                partitions,
                files(table)));
    }

    private static Optional<Files> files(Dataset<Row> table) {
        if (!(table.queryExecution().analyzed() instanceof SubqueryAlias alias
                && alias.child() instanceof LogicalRelation relation
                && relation.catalogTable().isDefined())) {
            return Optional.empty();
        }
        CatalogTable stored = relation.catalogTable().get();
        if (stored.provider().isEmpty()
                || !PLAIN_FORMATS.contains(stored.provider().get().toLowerCase(Locale.ROOT))) {
            return Optional.empty();
        }
        String folder = new Path(stored.location()) + "/";
        return Optional.of(new Files(
                Map.copyOf(CollectionConverters.asJava(stored.storage().properties())),
                stored.bucketSpec().isEmpty()
                        && Stream.of(table.inputFiles())
                                .allMatch(file ->
                                        new Path(URI.create(file)).toString().startsWith(folder))));
    }

    private static List<String> parts(SparkSession spark, String name) {
        try {
            return Trees.list(spark.sessionState().sqlParser().parseMultipartIdentifier(name));
        } catch (AnalysisException e) {
            throw new QueryException("'" + name + "' is no table name; put odd parts in backticks", e);
        }
    }

    /** A name that is safe in SQL text. */
    public static String quoted(SparkSession spark, String name) {
        return parts(spark, name).stream().map(ColumnNames::inBackticks).collect(joining("."));
    }

    /** The path in a name such as {@code delta.`/data/orders`}. */
    public static Optional<String> pathIn(SparkSession spark, String name) {
        List<String> parts = parts(spark, name);
        return Optional.of(parts.get(parts.size() - 1))
                .filter(last -> parts.get(0).equalsIgnoreCase("delta") && last.contains("/"));
    }

    /** What follows {@code column=} in a folder's name, as text. */
    public static @Nullable String partitionValue(String escaped) {
        return escaped.equals(ExternalCatalogUtils.DEFAULT_PARTITION_NAME())
                ? null
                : ExternalCatalogUtils.unescapePathName(escaped);
    }
}
