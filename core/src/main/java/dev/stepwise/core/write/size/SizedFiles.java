package dev.stepwise.core.write.size;

import static java.util.Objects.requireNonNull;

import dev.stepwise.core.catalyst.PlainValues;
import dev.stepwise.core.catalyst.SessionState;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Setting;
import dev.stepwise.core.plan.Settings;
import dev.stepwise.core.schema.ColumnNames;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * A result arranged so that writing it gives files of a target size. How well rows compress cannot be foreseen, so files
 * that could be too large are tried out first.
 *
 * @param rows in their order, with at most one file of each partition in a task
 */
public record SizedFiles(Dataset<Row> rows, long count, Settings settings, String reason) {
    /** A writer's options that keep the session from cutting the files again. */
    public static final Map<String, String> WHOLE_FILES = Map.of("maxRecordsPerFile", "0");

    private static final int MOST_TRIALS = 6;

    /** What opening a file costs a task, as a share of filling one. */
    private static final double FILE_OVERHEAD = 0.02;

    /** {@code held} must give the same rows in the same places each time. */
    public static SizedFiles of(
            Dataset<Row> held, List<String> partitionColumns, List<Column> order, long target, TrialFormat format)
            throws IOException {
        Census census = Census.of(held, partitionColumns, target, format.isText());
        Map<String, Cuts> cuts = new LinkedHashMap<>();
        census.partitions().forEach((key, segments) -> cuts.put(key, Cuts.of(segments, target)));
        Map<String, Cuts> unsure = new LinkedHashMap<>(cuts);
        unsure.values().removeIf(partition -> partition.plainBytes() <= (double) target);
        int trials = 0;
        for (; !unsure.isEmpty() && trials < MOST_TRIALS; trials++) {
            Map<String, Map<Integer, Long>> measured = tried(census, unsure, partitionColumns, order, format);
            unsure.entrySet().removeIf(e -> e.getValue().fit(requireNonNull(measured.get(e.getKey())), target));
            unsure.replaceAll((key, partition) -> partition.corrected(requireNonNull(measured.get(key)), target));
            cuts.putAll(unsure);
        }
        Map<String, int[]> tasks = packed(cuts, target);
        int count = tasks.values().stream().flatMapToInt(IntStream::of).max().orElseThrow() + 1;
        List<Column> byPartition = Plans.concat(List.of(ColumnNames.quoted(partitionColumns)), order);
        return new SizedFiles(
                Placement.arranged(census, cuts, tasks, PlainValues.oneForEachPartition(count), byPartition)
                        .select(ColumnNames.quoted(List.of(held.columns()))),
                census.rows(),
                Settings.NONE.with(Setting.FILE_SIZE, target).with(Setting.PARTITIONS, count),
                cuts.values().stream().mapToInt(Cuts::files).sum() + " file(s) in " + cuts.size() + " partition(s), "
                        + (trials == 0
                                ? "each of which fits one"
                                : "cut by the sizes of " + trials + " trial write(s)"));
    }

    /** Small files of different partitions share a task. */
    private static Map<String, int[]> packed(Map<String, Cuts> cuts, long target) {
        Map<String, int[]> tasks = new LinkedHashMap<>();
        int task = -1;
        double load = Double.POSITIVE_INFINITY;
        for (Map.Entry<String, Cuts> partition : cuts.entrySet()) {
            int[] own = new int[partition.getValue().files()];
            for (int file = 0; file < own.length; file++) {
                double share = partition.getValue().bytes(file) / (double) target + FILE_OVERHEAD;
                if (file > 0 || load + share > 1) {
                    task++;
                    load = 0;
                }
                load += share;
                own[file] = task;
            }
            tasks.put(partition.getKey(), own);
        }
        return tasks;
    }

    /** Writes some files of each partition, and gives their sizes by partition and number. */
    private static Map<String, Map<Integer, Long>> tried(
            Census census,
            Map<String, Cuts> cuts,
            List<String> partitionColumns,
            List<Column> order,
            TrialFormat format)
            throws IOException {
        Map<String, int[]> tasks = new LinkedHashMap<>();
        int count = 0;
        for (Map.Entry<String, Cuts> partition : cuts.entrySet()) {
            int[] own = new int[partition.getValue().files()];
            Arrays.fill(own, Placement.NOWHERE);
            for (int file : partition.getValue().tried()) {
                own[file] = count++;
            }
            tasks.put(partition.getKey(), own);
        }
        Path scratch = new Path(format.scratch());
        FileSystem files = scratch.getFileSystem(
                SessionState.hadoopConfiguration(census.marked().sparkSession()));
        try {
            Placement.arranged(census, cuts, tasks, PlainValues.oneForEachPartition(count), order)
                    .drop(Plans.concat(partitionColumns, List.of(Census.KEY, Census.POSITION, Placement.TASK))
                            .toArray(String[]::new))
                    .write()
                    .format(format.format())
                    .options(format.options())
                    .options(WHOLE_FILES)
                    .save(scratch.toString());
            long[] bytes = new long[count];
            for (FileStatus file :
                    files.listStatus(scratch, path -> path.getName().startsWith("part-"))) {
                bytes[Integer.parseInt(file.getPath().getName().split("-", -1)[1])] += file.getLen();
            }
            Map<String, Map<Integer, Long>> measured = new HashMap<>();
            tasks.forEach((key, own) -> measured.put(
                    key,
                    IntStream.range(0, own.length)
                            .filter(file -> own[file] != Placement.NOWHERE)
                            .boxed()
                            .collect(Collectors.toMap(file -> file, file -> Math.max(1, bytes[own[file]])))));
            return measured;
        } finally {
            files.delete(scratch, true);
        }
    }
}
