package dev.stepwise.core.write.size;

import static java.util.Objects.requireNonNull;

import dev.stepwise.core.plan.Plans;
import java.io.Serializable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF2;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;

/** Sends each file's rows to a task of its own choosing. */
final class Placement {
    static final String TASK = "_stepwise_task";

    /** A file that is not written. */
    static final int NOWHERE = -1;

    @SuppressWarnings("ArrayRecordComponent") // Searched for every row.
    private record Files(long[] starts, int[] codes) implements Serializable {}

    private Placement() {}

    /**
     * The rows in their tasks, sorted for writing, with {@link #TASK} holding the task's entry in {@code codes}.
     *
     * @param tasks for each partition, the task of each of its files
     */
    static Dataset<Row> arranged(
            Census census, Map<String, Cuts> cuts, Map<String, int[]> tasks, int[] codes, List<Column> order) {
        HashMap<String, Files> files = new HashMap<>();
        tasks.forEach((key, ofFiles) -> files.put(
                key,
                new Files(
                        requireNonNull(cuts.get(key)).starts(),
                        IntStream.of(ofFiles)
                                .map(task -> task == NOWHERE ? NOWHERE : codes[task])
                                .toArray())));
        UDF2<String, Long, Integer> code = (key, position) -> {
            Files own = files.get(key);
            if (own == null) {
                return NOWHERE;
            }
            int found = Arrays.binarySearch(own.starts(), position);
            return own.codes()[found >= 0 ? found : -found - 2];
        };
        return census.marked()
                .withColumn(
                        TASK,
                        functions
                                .udf(code, DataTypes.IntegerType)
                                .asNondeterministic()
                                .apply(functions.col(Census.KEY), functions.col(Census.POSITION)))
                .where(functions.col(TASK).notEqual(NOWHERE))
                .repartition(codes.length, functions.col(TASK))
                .sortWithinPartitions(Plans.concat(order, List.of(functions.col(Census.POSITION)))
                        .toArray(Column[]::new));
    }
}
