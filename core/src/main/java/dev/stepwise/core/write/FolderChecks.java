package dev.stepwise.core.write;

import dev.stepwise.core.QueryException;
import dev.stepwise.core.catalyst.write.FileTable;
import dev.stepwise.core.folder.FolderContents;
import dev.stepwise.core.schema.ColumnNames;
import dev.stepwise.core.schema.Globs;
import dev.stepwise.core.write.WriteRequest.Operation;
import dev.stepwise.core.write.value.StoredColumns;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Refuses a write that would leave a folder unreadable as one table. */
record FolderChecks(
        SparkSession spark,
        Destination.Folder folder,
        WriteRequest request,
        List<String> partitionColumns,
        FolderContents contents) {
    /** A file that shows what the write must match; empty if the folder has none, or none stays. */
    Optional<String> example() throws IOException {
        Optional<String> foreign = contents.foreignOwner();
        if (foreign.isPresent()) {
            throw new QueryException("cannot write " + folder + " as a plain folder: it is " + foreign.get());
        }
        Optional<String> example =
                request.operation() == Operation.REPLACE_ALL ? Optional.empty() : contents.anyDataFile();
        example.ifPresent(this::checkLayout);
        return example;
    }

    private void checkLayout(String file) {
        if (request.operation() == Operation.CREATE) {
            throw new QueryException(
                    folder + " already holds data; say append(), replaceAll() or replacePartitions(...)");
        }
        List<String> layout = FileTable.columns(FolderContents.partitionOf(file));
        if (!layout.toString().equalsIgnoreCase(partitionColumns.toString())) {
            throw new QueryException(
                    folder + " is partitioned by " + layout + ", but this write by " + partitionColumns);
        }
        Stream.of("parquet", "orc", "json", "csv", "avro")
                .filter(other -> !other.equalsIgnoreCase(folder.format()) && file.endsWith("." + other))
                .forEach(other -> {
                    throw new QueryException(
                            folder + " holds " + other + " files, but this write is of " + folder.format());
                });
    }

    /** The result's columns as the folder has them. Text files have no types to match. */
    StoredColumns columns(StructType result, Optional<String> example) {
        if (example.isEmpty() || !folder.format().matches("(?i)parquet|orc|avro")) {
            return StoredColumns.of(result);
        }
        StructType stored = schema(contents.resolved(example.get()));
        if (stored.size() + partitionColumns.size() < result.size()) {
            // Another file may have gained the columns that this one lacks.
            stored = schema(contents.folder());
        }
        List<String> layout = FileTable.columns(FolderContents.partitionOf(example.get()));
        Stream<StructField> partitions = IntStream.range(0, layout.size())
                .mapToObj(i -> DataTypes.createStructField(
                        layout.get(i), result.apply(partitionColumns.get(i)).dataType(), true));
        return StoredColumns.of(
                result,
                DataTypes.createStructType(Stream.concat(
                                Stream.of(stored.fields()).filter(field -> !ColumnNames.has(layout, field.name())),
                                partitions)
                        .toList()),
                StoredColumns.Match.FILES,
                request.addsColumns(),
                request.nullable(),
                folder.toString());
    }

    private StructType schema(Path path) {
        return spark.read()
                .format(folder.format())
                .options(folder.options())
                .option("mergeSchema", true)
                .load(Globs.literal(path.toString()))
                .schema();
    }
}
