package dev.stepwise.core.write.size;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;

import dev.stepwise.core.QueryException;
import dev.stepwise.core.plan.Quantities;
import dev.stepwise.core.schema.ColumnNames;
import dev.stepwise.core.schema.SparkTypes;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;

/**
 * How many bytes of plain values lie where in each partition of a result.
 *
 * @param marked the rows, with {@link #KEY} and {@link #POSITION}
 */
record Census(Dataset<Row> marked, long rows, Map<String, List<Cuts.Segment>> partitions) {
    static final String KEY = "_stepwise_key";
    static final String POSITION = "_stepwise_position";

    private static final int MOST_PARTITIONS = 100_000;
    private static final int MOST_SEGMENTS = 1_000_000;
    private static final int SEGMENTS_PER_FILE = 32;

    /** A first guess at what a columnar format makes of plain values. */
    private static final double USUAL_RATIO = 0.4;

    static Census of(Dataset<Row> held, List<String> partitionColumns, long target, boolean text) {
        Dataset<Row> marked = held.select(
                col("*"),
                key(partitionColumns).as(KEY),
                functions.monotonically_increasing_id().as(POSITION));
        Column bytes = Stream.of(held.schema().fields())
                .filter(field -> !partitionColumns.contains(field.name()))
                .map(field -> plainBytes(field, text))
                .reduce(lit(1L), Column::plus);
        Row totals = held.select(functions.count("*"), functions.coalesce(functions.sum(bytes), lit(0L)))
                .head();
        long rows = totals.getLong(0);
        double total = (double) totals.getLong(1);
        double ratio = text ? 1 : USUAL_RATIO;
        if (rows == 0 || (partitionColumns.isEmpty() && total <= (double) target)) {
            return new Census(marked, rows, Map.of("", List.of(new Cuts.Segment(0, Math.max(1, total), ratio))));
        }
        double segmentBytes = Math.max((double) target / SEGMENTS_PER_FILE, total / MOST_SEGMENTS);
        long blockRows = Math.max(1, (long) (segmentBytes / 8 / (total / (double) rows)));
        Column before = functions
                .sum("bytes")
                .over(Window.partitionBy(KEY).orderBy("start"))
                .minus(col("bytes"));
        List<Row> segments = marked.groupBy(
                        col(KEY),
                        col(POSITION).minus(col(POSITION).mod(blockRows)).as("start"))
                .agg(functions.sum(bytes).as("bytes"))
                .withColumn("segment", functions.floor(before.divide(segmentBytes)))
                .groupBy(KEY, "segment")
                .agg(functions.min("start"), functions.sum("bytes"))
                .takeAsList(MOST_SEGMENTS + MOST_PARTITIONS + 2);
        Map<String, List<Cuts.Segment>> partitions = segments.stream()
                .sorted(Comparator.comparingLong(row -> row.getLong(2)))
                .collect(Collectors.groupingBy(
                        row -> row.getString(0),
                        LinkedHashMap::new,
                        Collectors.mapping(
                                row -> new Cuts.Segment(row.getLong(2), (double) row.getLong(3), ratio),
                                Collectors.toList())));
        if (partitions.size() > MOST_PARTITIONS) {
            throw new QueryException("the rows fall into more than " + Quantities.count(MOST_PARTITIONS)
                    + " partitions of " + partitionColumns + "; partition by something coarser. Nothing was written.");
        }
        return new Census(marked, rows, partitions);
    }

    /** Each value after its length, so that no two partitions give the same text. */
    private static Column key(List<String> partitionColumns) {
        return functions.concat_ws(
                "",
                Stream.of(ColumnNames.quoted(partitionColumns))
                        .map(column -> column.cast(DataTypes.StringType))
                        .map(value -> functions.coalesce(
                                functions.concat(functions.length(value).cast(DataTypes.StringType), lit(":"), value),
                                lit("-")))
                        .toArray(Column[]::new));
    }

    /** Seldom much less than the value takes in a file. */
    private static Column plainBytes(StructField field, boolean text) {
        Column value = ColumnNames.quoted(field.name());
        DataType type = field.dataType();
        boolean varies = type instanceof StringType || type.equals(DataTypes.BinaryType);
        Column own = varies || SparkTypes.flat(type).isEmpty()
                ? functions.coalesce(functions.octet_length(varies ? value : value.cast(DataTypes.StringType)), lit(0))
                : lit(type.defaultSize() * (text ? 3 : 1));
        return own.plus(text ? field.name().length() + 4 : varies ? 4 : 0);
    }
}
