package dev.stepwise.core.write;

import dev.stepwise.core.QueryException;
import dev.stepwise.core.catalyst.CatalogTables;
import dev.stepwise.core.catalyst.SessionState;
import dev.stepwise.core.plan.type.NumberTypes;
import dev.stepwise.core.schema.ColumnNames;
import dev.stepwise.core.schema.Globs;
import dev.stepwise.core.schema.SparkTypes;
import dev.stepwise.core.write.WriteRequest.Operation;
import dev.stepwise.core.write.folder.FolderContents;
import dev.stepwise.core.write.folder.FolderWrite;
import dev.stepwise.core.write.size.SizedFiles;
import dev.stepwise.core.write.size.TrialFormat;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** A plain folder. The files are written beside it, and renamed into place. */
record FolderTarget(
        SparkSession spark,
        Destination.Folder folder,
        WriteRequest request,
        StructType schema,
        List<String> partitionColumns,
        FolderWrite write)
        implements Target {
    /** Where renaming a folder is one step. An object store copies each file instead. */
    private static final Set<String> ATOMIC_RENAME = Set.of("file", "hdfs", "viewfs", "webhdfs", "swebhdfs");

    /** Of what a spreadsheet would compute, all but a plain number. */
    private static final String FORMULA = "^(?![-+][0-9 .,]*$)[-+=@\\t\\r]";

    static FolderTarget open(SparkSession spark, Destination.Folder folder, WriteRequest request, StructType schema)
            throws IOException {
        return open(
                spark,
                folder,
                request,
                schema,
                request.partitionBy().stream().map(i -> schema.fieldNames()[i]).toList());
    }

    static FolderTarget open(
            SparkSession spark,
            Destination.Folder folder,
            WriteRequest request,
            StructType schema,
            List<String> partitionColumns)
            throws IOException {
        Operation operation = request.operation();
        if (operation == Operation.MERGE) {
            throw new QueryException("cannot merge into " + folder + ": that needs a Delta or Iceberg table");
        }
        FolderWrite write = FolderWrite.open(new Path(folder.path()), SessionState.hadoopConfiguration(spark));
        FolderTarget target = new FolderTarget(spark, folder, request, schema, partitionColumns, write);
        try {
            target.check(operation);
            return target;
        } catch (IOException | RuntimeException e) {
            write.close();
            throw e;
        }
    }

    private void check(Operation operation) throws IOException {
        boolean replaces = operation == Operation.REPLACE_ALL || operation == Operation.REPLACE_PARTITIONS;
        if (replaces && !request.acceptsSlowRename() && !ATOMIC_RENAME.contains(write.scheme())) {
            throw new QueryException(
                    "cannot replace " + folder + ": a rename on " + write.scheme()
                            + " may not be atomic, so a crash could leave a mix of old and new files. Use Delta or Iceberg, or say acceptNonAtomicRename()");
        }
        FolderContents there = write.existing();
        Optional<String> foreign = there.foreignOwner();
        if (foreign.isPresent()) {
            throw new QueryException("cannot write " + folder + " as a plain folder: it is " + foreign.get());
        }
        Optional<Path> file = there.anyDataFile();
        if (file.isEmpty() || operation == Operation.REPLACE_ALL) {
            return;
        }
        if (operation == Operation.CREATE) {
            throw new QueryException(
                    folder + " already holds data; say append(), replaceAll() or replacePartitions(...)");
        }
        List<String> layout = there.folderColumns(file.get());
        if (!layout.toString().equalsIgnoreCase(partitionColumns.toString())) {
            throw new QueryException(
                    folder + " is partitioned by " + layout + ", but this write by " + partitionColumns);
        }
        Stream.of("parquet", "orc", "json", "csv", "avro")
                .filter(other -> !other.equalsIgnoreCase(folder.format())
                        && file.get().getName().endsWith("." + other))
                .forEach(other -> {
                    throw new QueryException(
                            folder + " holds " + other + " files, but this write is of " + folder.format());
                });
        if (Set.of("parquet", "orc").contains(folder.format())) {
            checkColumns(file.get());
        }
    }

    /** Files may gain columns and wider numbers, since readers can make one table of those. */
    private void checkColumns(Path file) {
        for (StructField old : spark.read()
                .format(folder.format())
                .load(Globs.literal(file.toString()))
                .schema()
                .fields()) {
            OptionalInt position = ColumnNames.find(old.name(), List.of(schema.fieldNames()));
            if (position.isEmpty() || !isOfOneKind(old.dataType(), schema.fields()[position.getAsInt()].dataType())) {
                throw new QueryException(folder + " has the column '" + old.name() + "' of the type "
                        + old.dataType().simpleString() + ", which this write lacks");
            }
        }
    }

    private static boolean isOfOneKind(DataType a, DataType b) {
        return SparkTypes.flat(a)
                .flatMap(x -> SparkTypes.flat(b).map(y -> NumberTypes.holds(x, y) || NumberTypes.holds(y, x)))
                .orElse(a.typeName().equals(b.typeName()));
    }

    @Override
    public TrialFormat trials() {
        return new TrialFormat(
                folder.format(), folder.options(), write.scratch().toString());
    }

    @Override
    public Dataset<Row> stored(Dataset<Row> rows) {
        return !folder.inert()
                ? rows
                : rows.select(Stream.of(schema.fields())
                        .map(field -> field.dataType() instanceof StringType && !partitionColumns.contains(field.name())
                                ? functions
                                        .regexp_replace(ColumnNames.quoted(field.name()), FORMULA, "'$0")
                                        .as(field.name())
                                : ColumnNames.quoted(field.name()))
                        .toArray(Column[]::new));
    }

    @Override
    public List<String> commit(Dataset<Row> rows) throws IOException {
        rows.write()
                .format(folder.format())
                .options(folder.options())
                .options(SizedFiles.WHOLE_FILES)
                .partitionBy(partitionColumns.toArray(String[]::new))
                .save(write.staging().toString());
        List<Path> added = switch (request.operation()) {
            case REPLACE_ALL -> write.replaceAll();
            case REPLACE_PARTITIONS -> write.replace(declared(write.existing().partitions(partitionColumns.size())));
            default -> write.replace(List.of());
        };
        spark.catalog().refreshByPath(folder.path());
        return added.stream().map(Path::toString).toList();
    }

    /** Those of the folders whose values pass the write's test. */
    private List<Path> declared(Map<Path, List<String>> partitions) {
        StructType text = new StructType().add("_stepwise_folder", DataTypes.StringType);
        for (String column : partitionColumns) {
            text = text.add(column, DataTypes.StringType);
        }
        List<Row> folders = partitions.entrySet().stream()
                .map(e -> RowFactory.create(Stream.concat(
                                Stream.of(e.getKey().toString()),
                                e.getValue().stream().map(CatalogTables::partitionValue))
                        .toArray()))
                .toList();
        Dataset<Row> typed = spark.createDataFrame(folders, text)
                .select(Stream.concat(
                                Stream.of(functions.col("_stepwise_folder")),
                                partitionColumns.stream()
                                        .map(column -> ColumnNames.quoted(column)
                                                .try_cast(schema.apply(column).dataType())
                                                .as(column)))
                        .toArray(Column[]::new));
        return typed
                .where(request.compile(spark, request.replaced().orElseThrow(), List.of(schema.fieldNames())))
                .collectAsList()
                .stream()
                .map(row -> new Path(row.getString(0)))
                .toList();
    }

    @Override
    public void close() throws IOException {
        write.close();
    }
}
