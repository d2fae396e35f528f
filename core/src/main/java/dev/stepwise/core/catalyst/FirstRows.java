package dev.stepwise.core.catalyst;

import dev.stepwise.core.schema.SparkTypes;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The first rows of a Dataset, column by column, as {@link PlainValues}. Nested columns are read as null.
 *
 * @param whole whether it has no others
 */
public record FirstRows(List<List<@Nullable Object>> columns, int rows, boolean whole) {
    private static final int WIDER_EACH_JOB = 4;

    /** Ends a partition that had more rows than were taken. No row is empty. */
    private static final int MORE = 0;

    /** Stops at either limit, so that wide rows cannot fill the driver. Local rows take no job. */
    public static FirstRows of(Dataset<Row> data, int mostRows, long mostBytes) {
        StructType schema = data.schema();
        if (data.queryExecution().optimizedPlan() instanceof LocalRelation local) {
            return decoded(schema, taken(Trees.list(local.data()).iterator(), schema, mostRows, mostBytes));
        }
        JavaRDD<InternalRow> partitions = data.queryExecution().toRdd().toJavaRDD();
        List<byte[]> rows = new ArrayList<>();
        int count = partitions.getNumPartitions();
        for (int next = 0, width = 1; next < count && isWhole(rows); next += width, width *= WIDER_EACH_JOB) {
            int[] wave = IntStream.range(next, Math.min(count, next + width)).toArray();
            int rowsLeft = mostRows - rows.size();
            long bytesEach =
                    (mostBytes - rows.stream().mapToLong(row -> row.length).sum()) / wave.length;
            for (List<byte[]> part : partitions
                    .mapPartitions(
                            some -> taken(some, schema, rowsLeft, bytesEach).iterator())
                    .collectPartitions(wave)) {
                rows.addAll(isWhole(rows) ? part : List.of());
                if (rows.size() > mostRows) {
                    rows.subList(mostRows, rows.size()).clear();
                    rows.add(new byte[MORE]);
                }
            }
        }
        return decoded(schema, rows);
    }

    private static List<byte[]> taken(Iterator<InternalRow> source, StructType schema, int mostRows, long mostBytes) {
        UnsafeProjection compact = UnsafeProjection.create(schema);
        List<byte[]> rows = new ArrayList<>();
        for (long bytes = 0; source.hasNext() && isWhole(rows); ) {
            UnsafeRow row = compact.apply(source.next());
            bytes += row.getSizeInBytes();
            rows.add(rows.size() < mostRows && bytes <= mostBytes ? row.copy().getBytes() : new byte[MORE]);
        }
        return rows;
    }

    private static boolean isWhole(List<byte[]> rows) {
        return rows.isEmpty() || rows.get(rows.size() - 1).length != MORE;
    }

    private static FirstRows decoded(StructType schema, List<byte[]> stored) {
        List<byte[]> rows = isWhole(stored) ? stored : stored.subList(0, stored.size() - 1);
        UnsafeRow row = new UnsafeRow(schema.size());
        List<List<@Nullable Object>> columns = new ArrayList<>();
        for (int i = 0; i < schema.size(); i++) {
            DataType type = schema.fields()[i].dataType();
            boolean flat = SparkTypes.flat(type).isPresent();
            List<@Nullable Object> column = new ArrayList<>();
            for (byte[] bytes : rows) {
                row.pointTo(bytes, bytes.length);
                column.add(flat ? PlainValues.toPlain(row.get(i, type)) : null);
            }
            columns.add(column);
        }
        return new FirstRows(columns, rows.size(), isWhole(stored));
    }
}
