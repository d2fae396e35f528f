package dev.stepwise.core.io.files;

import dev.stepwise.core.io.Input;
import dev.stepwise.core.io.OpenedTable;
import dev.stepwise.core.io.Reading;
import dev.stepwise.core.io.files.StoredSchemas.Group;
import dev.stepwise.core.log.Secrets;
import dev.stepwise.core.schema.ColumnNames;
import dev.stepwise.core.schema.SparkTypes;
import dev.stepwise.core.session.Sessions;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Parquet or ORC files, folders or globs. Spark would take one file's schema for all, and give nulls for a column that another
 * file spells differently, so every file's is looked at.
 */
public record ColumnarInput(String format, List<String> paths) implements Input {
    @Override
    public OpenedTable open(Reading asked) {
        if (Sessions.isRemote(asked.spark())) {
            return OpenedTable.queried(asked.bound(
                    asked.spark()
                            .read()
                            .format(format)
                            .option("mergeSchema", true)
                            .load(paths.toArray(String[]::new)),
                    describe()));
        }
        Listing found = Listing.of(asked.spark(), paths, asked.fields());
        if (found.files().isEmpty()) {
            return new InMemory(List.of()).open(asked);
        }
        List<Group> groups = StoredSchemas.groups(format, found);
        Map<String, List<String>> headers = new LinkedHashMap<>();
        groups.forEach(group ->
                headers.put(group.files().get(0), List.of(group.schema().fieldNames())));
        Listing listing = found.given(headers.values());
        Reading reading = asked.lacking(Headers.lacking(asked, listing, headers));
        // One read can be sampled and pruned as a whole, so files that differ only in which columns they have get one.
        List<StructField> all = groups.stream()
                .flatMap(group -> declared(group.schema(), reading, listing))
                .distinct()
                .toList();
        boolean agree = all.stream()
                        .map(field -> ColumnNames.normal(field.name()))
                        .distinct()
                        .count()
                == all.size();
        List<Group> reads = agree || groups.size() == 1
                ? List.of(new Group(DataTypes.createStructType(all), listing.files()))
                : groups;
        return new OpenedTable(reads.stream()
                .map(group -> read(group, reading, listing))
                .reduce(Dataset::union)
                .orElseThrow());
    }

    private static Stream<StructField> declared(StructType schema, Reading reading, Listing listing) {
        return Stream.of(schema.fields())
                .filter(stored -> reading.fields().stream()
                        .anyMatch(field -> ColumnNames.alike(stored.name(), field.column())
                                && listing.partitionColumn(field).isEmpty()));
    }

    /** Partition columns are read as they are declared, or Spark would make the number 7 of the text 007. */
    private Dataset<Row> read(Group group, Reading reading, Listing listing) {
        Stream<StructField> partitions = reading.fields().stream()
                .flatMap(field -> listing.partitionColumn(field).stream()
                        .map(name -> DataTypes.createStructField(name, SparkTypes.of(field.type()), true)));
        StructType schema =
                DataTypes.createStructType(Stream.concat(declared(group.schema(), reading, listing), partitions)
                        .toList());
        return reading.bound(
                listing.load(reading.spark().read().format(format).schema(schema), group.files()),
                group.files().size() == listing.files().size()
                        ? describe()
                        : Listing.shown(group.files().get(0)));
    }

    @Override
    public String describe() {
        return Secrets.paths(paths);
    }
}
