package dev.stepwise.tests.write;

import static dev.stepwise.dsl.Dsl.*;
import static dev.stepwise.tests.write.EntryTable.ENTRY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stepwise.core.report.Report;
import dev.stepwise.core.write.Written;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.dsl.table.Sink;
import dev.stepwise.testkit.LocalSpark;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.CollectionAccumulator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("slow")
@ExtendWith(LocalSpark.class)
class FileSizesTest {
    private static final String RANDOM = "sha2(CAST(id AS STRING), 512)";
    private static final String REPEATED = "repeat('x', 128)";

    @TempDir
    Path folder;

    private final SparkSession spark;
    private final Stepwise stepwise;

    FileSizesTest(SparkSession spark) {
        spark.conf().set("spark.sql.shuffle.partitions", 4);
        spark.conf().set("spark.sql.files.maxRecordsPerFile", 100);
        this.spark = spark;
        this.stepwise = Stepwise.on(spark);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            value = {
                "parquet | 20000  | 1      | " + RANDOM,
                "parquet | 300000 | 1      | " + REPEATED,
                "parquet | 100000 | 1      | IF(id < 90000, " + REPEATED + ", " + RANDOM + ")",
                "orc     | 40000  | id % 2 | IF(id % 2 = 0, substring(" + RANDOM + ", 1, 30), " + RANDOM + ")",
                "json    | 10000  | 1      | " + REPEATED
            })
    void filesAreBetweenHalfAndTwiceTheTargetHoweverWellTheyCompress(String format, int rows, String day, String text) {
        Written written = stepwise.write(
                Log.generated(spark, rows, day, text),
                Sink.format(format, folder.toString()),
                w -> w.partitionBy(e -> e.day).fileSize("200k"));

        Log.assertSized(spark, written, 200 << 10);
        assertThat(spark.read()
                        .format(format)
                        .load(folder.toString())
                        .selectExpr("count(*)", "count(DISTINCT id)")
                        .head()
                        .toString())
                .isEqualTo("[" + rows + "," + rows + "]");
    }

    private List<List<Long>> idsOfEachFile(Written written) {
        return written.files().stream()
                .map(file -> spark.read().parquet(file).collectAsList().stream()
                        .map(row -> row.getLong(0))
                        .toList())
                .toList();
    }

    @Test
    void anOrderHoldsAcrossFilesEvenByAColumnThatIsNotWritten() {
        var query = from(Log.generated(spark, 8000, "-id", RANDOM))
                .orderBy(e -> e.day)
                .select(e -> row(e.id, e.text));

        List<List<Long>> files =
                idsOfEachFile(stepwise.write(query, Sink.parquet(folder.toString()), w -> w.fileSize("200k")));

        assertThat(files).hasSizeGreaterThan(2);
        assertThat(files.stream().flatMap(List::stream).toList())
                .hasSize(8000)
                .isSortedAccordingTo(Comparator.reverseOrder());
    }

    @Test
    void tasksThatFillFilesWriteThemWithoutAShuffleAndTheReportShowsTheirStage() {
        String input = folder.resolve("in").toString();
        spark.range(0, 30_000, 1, 2)
                .selectExpr("id", "1 AS day", RANDOM + " AS text")
                .write()
                .option("maxRecordsPerFile", 0)
                .parquet(input);

        Written written = stepwise.write(
                ENTRY.parquet(input), Sink.parquet(folder.resolve("out").toString()), w -> w.fileSize("500k"));

        Log.assertSized(spark, written, 500 << 10);
        Report report = written.report();
        assertThat(written.rows()).isEqualTo(30_000);
        assertThat(report.stages()).allMatch(stage -> stage.shuffleWrittenBytes() == 0);
        assertThat(report.stagesOf(report.step("write")))
                .anyMatch(stage -> stage.largest().rows() == 15_000);
        assertThat(report.steps().get(0).actual().orElseThrow().rows()).isEqualTo(30_000);
    }

    @Test
    void tooManyPartitionsAreRefusedBeforeAFileIsWritten() {
        assertThatThrownBy(() -> stepwise.write(
                        Log.generated(spark, 150_000, "id", "'x'"),
                        Sink.parquet(folder.toString()),
                        w -> w.partitionBy(e -> e.day)))
                .hasMessageContaining("partition by something coarser");
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void eachFileCanBeSorted() {
        Written written = stepwise.write(
                Log.generated(spark, 3000, "1", "concat('a/', id % 3)"),
                Sink.parquet(folder.toString()),
                w -> w.partitionBy(e -> e.text).sortWithinFiles(e -> e.id.desc()));

        assertThat(idsOfEachFile(written))
                .hasSize(3)
                .allSatisfy(ids -> assertThat(ids).hasSize(1000).isSortedAccordingTo(Comparator.reverseOrder()));
    }

    @Test
    void aSelectiveFilterOverManyFilesGivesOneFileFromAParallelScanThatRunsOnce() {
        String input = folder.resolve("in").toString();
        spark.range(0, 2000, 1, 200)
                .selectExpr("id", "1 AS day", "'x' AS text")
                .write()
                .parquet(input);
        CollectionAccumulator<Long> tasks = spark.sparkContext().collectionAccumulator();
        var query = from(ENTRY.parquet(input))
                .where(e -> call(
                        Boolean.class,
                        id -> {
                            tasks.add(TaskContext.get().taskAttemptId());
                            return id % 100 == 0;
                        },
                        e.id));

        Written written =
                stepwise.write(query, Sink.parquet(folder.resolve("out").toString()));

        assertThat(written.rows()).isEqualTo(20);
        assertThat(written.files()).hasSize(1);
        assertThat(written.explanation().step("write").toString()).contains("fileSize=128 MB", "1 file(s)");
        assertThat(written.report().step("write").taskTime()).isPositive();
        assertThat(tasks.value()).hasSize(2000);
        assertThat(Set.copyOf(tasks.value())).hasSizeGreaterThan(1);
    }
}
