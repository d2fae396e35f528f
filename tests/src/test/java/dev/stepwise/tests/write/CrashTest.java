package dev.stepwise.tests.write;

import static dev.stepwise.dsl.Dsl.*;
import static dev.stepwise.tests.write.EntryTable.ENTRY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stepwise.core.write.folder.FolderWrite;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.dsl.query.Writing;
import dev.stepwise.dsl.table.Sink;
import dev.stepwise.testkit.LocalSpark;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A write that fails or is killed, at any point, leaves the old data. */
@ExtendWith(LocalSpark.class)
class CrashTest {
    private static final List<String> OLD = List.of("1 old", "2 old", "3 old");
    private static final Map<String, UnaryOperator<Writing<EntryCols>>> OPERATIONS = Map.of(
            "append",
            Writing::append,
            "all",
            Writing::replaceAll,
            "partitions",
            w -> w.replacePartitions(e -> e.day.ge(2)));

    @TempDir
    Path parent;

    private final SparkSession spark;
    private final Stepwise stepwise;

    CrashTest(SparkSession spark) {
        spark.conf().set("spark.sql.shuffle.partitions", 2);
        FaultyFiles.install(spark);
        this.spark = spark;
        this.stepwise = Stepwise.on(spark);
    }

    private String path() {
        return parent.resolve("log").toString();
    }

    @BeforeEach
    void writeTheOldData() {
        stepwise.write(Log.days("old", 1, 2, 3), Sink.parquet(path()), w -> w.partitionBy(e -> e.day));
    }

    private static void write(SparkSession spark, String path, String operation) {
        Stepwise.on(spark)
                .write(
                        Log.days("new", 2, 4),
                        Sink.parquet("faulty://" + path),
                        w -> OPERATIONS
                                .get(operation)
                                .apply(w.partitionBy(e -> e.day).acceptNonAtomicRename()));
    }

    private void assertOnlyTheOldDataIsThere() {
        assertThat(Log.lines(stepwise, ENTRY.parquet(path()))).isEqualTo(OLD);
        assertThat(parent.toFile().list()).containsExactly("log");
    }

    @ParameterizedTest
    @CsvSource({"append, 2", "all, 2", "partitions, 4"})
    void aFailureAtAnyRenameIsUndone(String operation, int renames) {
        for (int succeeding = 0; succeeding < renames; succeeding++) {
            spark.conf().set(FaultyFiles.RENAMES, succeeding);

            assertThatThrownBy(() -> write(spark, path(), operation)).hasMessageContaining("cannot rename");
            assertOnlyTheOldDataIsThere();
        }
    }

    @Test
    void aFailedReplaceByNoFilesAtAllIsUndone() {
        spark.conf().set(FaultyFiles.RENAMES, 0);
        Sink unmarked =
                Sink.parquet("faulty://" + path()).option("mapreduce.fileoutputcommitter.marksuccessfuljobs", "false");

        assertThatThrownBy(() -> stepwise.write(
                        Log.days("none"),
                        unmarked,
                        w -> w.partitionBy(e -> e.day).acceptNonAtomicRename().replaceAll()))
                .hasMessageContaining("cannot rename");
        assertOnlyTheOldDataIsThere();
    }

    @Test
    void aTaskThatThrowsWhileItWritesChangesNothing() {
        spark.conf().set(FaultyFiles.DISK_FULL, true);

        assertThatThrownBy(() -> write(spark, path(), "all")).hasStackTraceContaining("the disk is full");
        assertOnlyTheOldDataIsThere();
    }

    /** The program that is killed. */
    public static void main(String[] arguments) {
        SparkSession spark = SparkSession.builder()
                .master("local[1]")
                .config("spark.driver.bindAddress", "127.0.0.1")
                .config("spark.driver.host", "127.0.0.1")
                .config("spark.ui.enabled", false)
                .config("spark.local.dir", arguments[3])
                .getOrCreate();
        FaultyFiles.install(spark);
        spark.conf().set(FaultyFiles.KILLS, true);
        spark.conf().set(FaultyFiles.RENAMES, arguments[2]);
        write(spark, arguments[0], arguments[1]);
    }

    @ParameterizedTest
    @CsvSource({"all, 1, true", "partitions, 3, false"})
    void aJvmKilledBetweenRenamesIsUndoneByTheNextReadOrWrite(
            String operation, int renames, boolean reads, @TempDir Path scratch) throws Exception {
        Process killed = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "@" + Path.of("..", "spark-jvm.options").toAbsolutePath(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        CrashTest.class.getName(),
                        path(),
                        operation,
                        Integer.toString(renames),
                        scratch.toString())
                .redirectErrorStream(true)
                .start();
        String output = new String(killed.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(killed.waitFor()).as(output).isEqualTo(FaultyFiles.KILLED);
        assertThat(Path.of(path(), "day=3")).doesNotExist();

        if (!reads) {
            assertThatThrownBy(() -> stepwise.write(Log.days("x", 9), Sink.parquet(path())))
                    .hasMessageContaining("already holds data");
            assertThat(Path.of(path(), "day=3")).exists();
        }

        assertOnlyTheOldDataIsThere();
    }

    @Test
    void aSecondWriterIsRefusedUntilTheFirstHasGoneQuiet() throws IOException {
        try (FolderWrite first = FolderWrite.open(new org.apache.hadoop.fs.Path(path()), new Configuration())) {
            assertThatThrownBy(() -> write(spark, parent + "/./log/", "append"))
                    .hasMessageContaining("another process or thread is writing");
            assertThat(Log.lines(stepwise, ENTRY.parquet(path()))).isEqualTo(OLD);

            assertThat(new File(first.staging().getParent().toUri().getPath(), "alive").setLastModified(1000))
                    .isTrue();
            write(spark, path(), "all");

            assertThatThrownBy(first::replaceAll).hasMessageContaining("another writer took over");
        }
        assertThat(Log.lines(stepwise, ENTRY.parquet(path()))).containsExactly("2 new", "4 new");
    }

    @Test
    void aReplaceWhereRenameMayNotBeAtomicMustBeAccepted() {
        assertThatThrownBy(() ->
                        stepwise.write(Log.days("new", 1), Sink.parquet("faulty://" + path()), Writing::replaceAll))
                .hasMessageContaining("acceptNonAtomicRename()");
        assertOnlyTheOldDataIsThere();
    }
}
