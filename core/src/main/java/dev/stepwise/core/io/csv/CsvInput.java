package dev.stepwise.core.io.csv;

import dev.stepwise.core.QueryException;
import dev.stepwise.core.catalyst.RowEncoders;
import dev.stepwise.core.catalyst.SessionState;
import dev.stepwise.core.io.Input;
import dev.stepwise.core.io.Source;
import dev.stepwise.core.plan.type.Field;
import dev.stepwise.core.plan.type.TableSpec;
import dev.stepwise.core.schema.Binder;
import dev.stepwise.core.schema.ColumnNames;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeSet;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** CSV files, folders or globs. Files are grouped by layout, and each group goes to Spark's reader. */
public record CsvInput(List<String> paths, CsvOptions options) implements Input {
    /** A file that may have line breaks in quotes must be read by one task, which is too slow above this size. */
    static final int SPLIT_ABOVE = 256 << 20;

    private static final int HEAD_BYTES = 64 << 10;

    private record Group(CsvLayout layout, boolean split) {}

    private record Head(String text, long fileBytes, boolean compressed) {}

    @Override
    public Source open(SparkSession spark, TableSpec table) {
        List<String> nested = table.row().fields().stream()
                .filter(field -> field.type().isNested())
                .map(field -> "column '" + field.column() + "' is " + field.type() + ", which CSV cannot hold")
                .toList();
        if (!nested.isEmpty()) {
            throw Binder.mismatch(table, describe(), nested);
        }
        Configuration hadoop = SessionState.hadoopConfiguration(spark);
        List<String> declared = table.row().fields().stream().map(Field::column).toList();
        Map<Group, List<Path>> groups = new LinkedHashMap<>();
        long bytes = 0;
        boolean compressed = false;
        for (String uri : new TreeSet<>(
                List.of(spark.read().text(paths.toArray(String[]::new)).inputFiles()))) {
            Path file = new Path(URI.create(uri));
            Head head = head(file, hadoop);
            groups.computeIfAbsent(
                            new Group(CsvLayout.of(head.text(), declared, options), head.fileBytes() > SPLIT_ABOVE),
                            group -> new ArrayList<>())
                    .add(file);
            bytes += head.fileBytes();
            compressed |= head.compressed();
        }
        List<String> problems = new ArrayList<>();
        List<Dataset<Row>> parts = new ArrayList<>();
        groups.forEach((group, files) -> {
            List<String> missing = new ArrayList<>();
            List<Integer> positions = declared.stream()
                    .map(name -> ColumnNames.find(name, group.layout().header(), name, missing::add)
                            .orElse(-1))
                    .toList();
            if (missing.isEmpty()) {
                parts.add(read(spark, table, group, files, positions));
            } else {
                boolean garbled = group.layout().header().stream()
                        .anyMatch(cell -> cell.contains("\uFFFD") || cell.contains("\0"));
                problems.add(Binder.mismatch(
                                table,
                                files.get(0).toString(),
                                garbled
                                        ? List.of("it is not " + options.encoding()
                                                + "; name its encoding with Csv.encoding(...)")
                                        : group.layout().header().isEmpty()
                                                ? List.of("it is empty, without even a header")
                                                : missing)
                        .getMessage());
            }
        });
        QueryException.throwIfAny(problems);
        Dataset<Row> rows = parts.stream()
                .reduce(Dataset::union)
                .orElseThrow(() -> new QueryException("there is no file with a header in " + describe()));
        return new Source(
                Binder.bind(rows, table, describe()),
                compressed ? OptionalLong.empty() : OptionalLong.of(bytes),
                Optional.empty());
    }

    private Head head(Path file, Configuration hadoop) {
        CompressionCodec codec = new CompressionCodecFactory(hadoop).getCodec(file);
        try {
            FileSystem files = file.getFileSystem(hadoop);
            try (InputStream stored = files.open(file);
                    InputStream text = codec == null ? stored : codec.createInputStream(stored)) {
                return new Head(
                        new String(text.readNBytes(HEAD_BYTES), Charset.forName(options.encoding())),
                        files.getFileStatus(file).getLen(),
                        codec != null);
            }
        } catch (IOException e) {
            throw new QueryException("cannot read " + file + ": " + e.getMessage(), e);
        }
    }

    private Dataset<Row> read(
            SparkSession spark, TableSpec table, Group group, List<Path> files, List<Integer> positions) {
        StructType text = new StructType();
        for (String name : ColumnNames.positional(group.layout().header().size())) {
            text = text.add(name, DataTypes.StringType);
        }
        return spark.read()
                .schema(text.add("misshapen", DataTypes.StringType))
                .option("columnNameOfCorruptRecord", "misshapen")
                .option("sep", String.valueOf(group.layout().separator()))
                .option("encoding", options.encoding())
                .option("escape", "\"")
                .option("ignoreLeadingWhiteSpace", group.layout().padded())
                .option("multiLine", !group.split())
                .csv(files.stream()
                        .map(file -> file.toString().replaceAll("[\\\\*?\\[\\]{}]", "\\\\$0"))
                        .toArray(String[]::new))
                .select("*", "_metadata.file_path", "_metadata.file_block_start")
                .mapPartitions(
                        new CsvRows(
                                group.layout(),
                                table.row().fields(),
                                positions,
                                new CsvCells(options, group.layout().separator()),
                                group.split()),
                        RowEncoders.rows(table.row()));
    }

    @Override
    public String describe() {
        return String.join(", ", paths);
    }
}
