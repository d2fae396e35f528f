package dev.stepwise.tools.bench;

import com.google.common.collect.ImmutableMap;
import dev.stepwise.tools.timing.Measurement;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The Parquet files that a job leaves. */
record JobFiles(Path folder) {
    private static final String SMALL = "small files";

    /** A quarter of the size that a write aims at by default. */
    private static final long SMALL_BYTES = 32 << 20;

    void write(Dataset<Row> rows, List<String> partitions) {
        rows.write().partitionBy(partitions.toArray(String[]::new)).parquet(folder.toString());
    }

    Dataset<Row> read(SparkSession spark) {
        return spark.read().parquet(folder.toString());
    }

    Map<String, String> counts() {
        List<Long> sizes = FileUtils.listFiles(folder.toFile(), new String[] {"parquet"}, true).stream()
                .map(File::length)
                .toList();
        return ImmutableMap.of(
                "files",
                Integer.toString(sizes.size()),
                SMALL,
                Long.toString(
                        sizes.stream().filter(bytes -> bytes < SMALL_BYTES).count()),
                "MB",
                Long.toString(sizes.stream().mapToLong(Long::longValue).sum() >> 20));
    }

    /** 0 for a case that writes no files. */
    static int small(Measurement run) {
        return Integer.parseInt(run.details().getOrDefault(SMALL, "0"));
    }

    void delete() {
        FileUtils.deleteQuietly(folder.toFile());
    }
}
