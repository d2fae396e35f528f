package dev.stepwise.core.catalyst.write;

import dev.stepwise.core.catalyst.Trees;
import java.util.List;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.HashPartitioner;
import org.apache.spark.MapOutputStatistics;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SimpleFutureAction;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.rdd.ShuffledRDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.CoalescedPartitionSpec;
import org.apache.spark.sql.execution.PartialReducerPartitionSpec;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import org.apache.spark.sql.execution.ShuffledRowRDD;
import org.apache.spark.sql.execution.UnsafeRowSerializer;
import org.apache.spark.sql.execution.metric.SQLShuffleReadMetricsReporter;
import org.apache.spark.sql.types.StructType;
import scala.Tuple2;

/** A query's rows in a finished shuffle, from which tasks of any size can be cut. The rows of one key are in one slot. */
public final class ShuffledRows {
    /** From 2,000 on, Spark keeps only the average size of the smaller blocks. */
    private static final int SLOTS = 1999;

    /** One task's rows: some slots whole, or one slot as far as it comes from some of the query's tasks. Ends are exclusive. */
    public record Piece(ShufflePartitionSpec spec, double bytes) {
        public static Piece whole(int firstSlot, int endSlot, double bytes) {
            return new Piece(new CoalescedPartitionSpec(firstSlot, endSlot, scala.Option.empty()), bytes);
        }

        public static Piece part(int slot, int firstSource, int endSource, double bytes) {
            return new Piece(new PartialReducerPartitionSpec(slot, firstSource, endSource, (long) bytes), bytes);
        }
    }

    private final SparkSession spark;
    private final StructType schema;
    private final ShuffleDependency<Object, InternalRow, InternalRow> shuffle;
    private final Tally tally = new Tally();
    private final long[] slotBytes;
    private final int sources;

    /** {@code key} is the position of a column of hashes, or -1. */
    @SuppressWarnings("unchecked")
    ShuffledRows(SparkSession spark, StructType schema, JavaRDD<UnsafeRow> rows, int key) {
        SparkContext context = spark.sparkContext();
        int slots = key < 0 ? 1 : SLOTS;
        Tally counts = tally;
        context.register(counts);
        ShuffledRDD<Object, InternalRow, InternalRow> shuffled =
                (ShuffledRDD<Object, InternalRow, InternalRow>) (RDD<?>) rows.<Object, InternalRow>mapToPair(row -> {
                            long hash = key < 0 ? 0 : row.getLong(key);
                            counts.count(hash, row.getSizeInBytes());
                            return new Tuple2<>(Math.floorMod(hash, slots), row);
                        })
                        .partitionBy(new HashPartitioner(slots))
                        .rdd();
        shuffled.setSerializer(new UnsafeRowSerializer(schema.size(), null));
        this.spark = spark;
        this.schema = schema;
        this.shuffle = (ShuffleDependency<Object, InternalRow, InternalRow>)
                shuffled.dependencies().head();
        this.sources = rows.getNumPartitions();
        this.slotBytes = sources == 0 ? new long[slots] : finished(context.submitMapStage(shuffle));
    }

    private static long[] finished(SimpleFutureAction<MapOutputStatistics> job) {
        try {
            return job.result(scala.concurrent.duration.Duration.Inf(), null).bytesByPartitionId();
        } catch (Exception e) {
            job.cancel();
            throw ExceptionUtils.<RuntimeException>rethrow(e);
        }
    }

    public long bytesInMemory() {
        return tally.bytes();
    }

    /** An estimate, good to a few hundredths where there are tens of thousands. */
    public long keys() {
        return tally.keys();
    }

    /** Compressed, as are all sizes of slots and pieces. */
    public long[] slotBytes() {
        return slotBytes.clone();
    }

    /** What each of the query's tasks has put into a slot. */
    public long[] sourceBytes(int slot) {
        long[] bytes = new long[sources];
        if (sources > 0) {
            spark.sparkContext()
                    .env()
                    .mapOutputTracker()
                    .getMapSizesByExecutorId(shuffle.shuffleId(), 0, sources, slot, slot + 1)
                    .foreach(executor -> {
                        Trees.list(executor._2()).forEach(block -> bytes[(Integer) block._3()] = (Long) block._2());
                        return executor;
                    });
        }
        return bytes;
    }

    public ComputedRows in(List<Piece> pieces) {
        return new ComputedRows(
                spark,
                schema,
                new ShuffledRowRDD(
                        shuffle,
                        SQLShuffleReadMetricsReporter.createShuffleReadMetrics(spark.sparkContext()),
                        pieces.stream().map(Piece::spec).toArray(ShufflePartitionSpec[]::new)));
    }

    /** Frees the shuffle's files, which Spark would keep until a garbage collection. */
    public void release() {
        spark.sparkContext().cleaner().foreach(cleaner -> {
            cleaner.doCleanupShuffle(shuffle.shuffleId(), false);
            return cleaner;
        });
    }
}
