package dev.stepwise.core.io.text;

import static java.util.stream.Collectors.toSet;

import dev.stepwise.core.catalyst.RowEncoders;
import dev.stepwise.core.io.Input;
import dev.stepwise.core.io.OpenedTable;
import dev.stepwise.core.io.Reading;
import dev.stepwise.core.io.files.Listing;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.type.Field;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.schema.ColumnNames;
import dev.stepwise.core.schema.SparkTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** Text files as a table: each group of them is split into rows by Spark, and parsed by a {@link LineParser}. */
record TextSource(Reading reading, Listing listing, List<Group> groups, OptionalLong bytes)
        implements OpenedTable.Text {
    private static final StructType REJECT = StructType.fromDDL("c0 STRING, c1 STRING, c2 STRING");

    /** The parser gets the columns of {@code schema}, then the offset in the file at which its task began. */
    record Group(List<String> files, DataFrameReader reader, StructType schema, LineParser parser) {
        /** For a parser that takes the bytes of each line. */
        static Group ofLines(SparkSession spark, List<String> files, LineParser parser) {
            return new Group(
                    files,
                    spark.read().format("text"),
                    new StructType().add(Listing.LINE, DataTypes.StringType),
                    parser);
        }
    }

    OpenedTable source() {
        if (groups.isEmpty()) {
            return reading.badRows() == Reading.BadRows.LIST
                    ? new OpenedTable(reading.spark().createDataFrame(List.<Row>of(), REJECT))
                    : new Input.InMemory(List.of()).open(reading);
        }
        Dataset<Row> all = rows(allColumns(), functions.lit(true));
        return reading.badRows() == Reading.BadRows.LIST
                ? new OpenedTable(all)
                : new OpenedTable(all, Optional.empty(), Optional.of(this), false);
    }

    private Set<Integer> allColumns() {
        return IntStream.range(0, reading.fields().size()).boxed().collect(toSet());
    }

    private List<Integer> inFolders() {
        return IntStream.range(0, reading.fields().size())
                .filter(i -> listing.partitionColumn(reading.fields().get(i)).isPresent())
                .boxed()
                .toList();
    }

    /** Those of the types that Spark's cast and {@link Cells} read alike. */
    @Override
    public Set<Integer> partitionColumns() {
        return inFolders().stream()
                .filter(i -> {
                    Type type = reading.fields().get(i).type();
                    return type.isInteger() || type == Type.Atom.DATE || type == Type.Atom.STRING;
                })
                .collect(toSet());
    }

    @Override
    public Dataset<Row> rows(Set<Integer> columns, Column partitions) {
        // Which rows are bad must not depend on which columns a query reads.
        Set<Integer> parsed = reading.badRows() == Reading.BadRows.FAIL ? columns : allColumns();
        return groups.stream()
                .map(group -> read(group, parsed, partitions))
                .reduce(Dataset::union)
                .orElseThrow();
    }

    private Dataset<Row> read(Group group, Set<Integer> parsed, Column partitions) {
        String[] names = ColumnNames.positional(reading.fields().size());
        StructType schema = group.schema();
        List<Column> raw = new ArrayList<>();
        Stream.of(schema.fieldNames())
                .forEach(name -> raw.add(
                        name.equals(Listing.LINE)
                                ? functions.col(name).cast(DataTypes.BinaryType)
                                : functions.col(name)));
        raw.addAll(List.of(functions.col("_metadata.file_block_start"), functions.col("_metadata.file_path")));
        List<Column> typed = new ArrayList<>();
        Column kept = partitions;
        for (int i : inFolders()) {
            Field field = reading.fields().get(i);
            String name = listing.partitionColumn(field).orElseThrow();
            schema = schema.add(name, DataTypes.StringType);
            raw.add(ColumnNames.quoted(name).as("_stepwise_folder" + i));
            typed.add(ColumnNames.quoted(name)
                    .try_cast(SparkTypes.of(field.type()))
                    .as(names[i]));
            kept = kept.or(functions.col(names[i]).isNull());
        }
        Dataset<Row> lines = listing.load(group.reader().schema(schema), group.files())
                .select(Plans.concat(raw, typed).toArray(Column[]::new))
                .where(kept);
        MapPartitionsFunction<Row, Row> parse = new TypedRows(
                group.parser(),
                reading.fields(),
                Set.copyOf(parsed),
                group.schema().size() + 1,
                inFolders(),
                reading.badRows());
        return reading.badRows() == Reading.BadRows.LIST
                ? lines.mapPartitions(parse, Encoders.row(REJECT))
                : lines.mapPartitions(
                        parse, RowEncoders.rows(positional(reading.table().row(), names)));
    }

    private static Type.Struct positional(Type.Struct row, String[] names) {
        return new Type.Struct(
                IntStream.range(0, names.length)
                        .mapToObj(i -> new Field(
                                names[i], names[i], row.fields().get(i).type(), true))
                        .toList(),
                row.codec());
    }
}
