package dev.stepwise.tests.tuning;

import static dev.stepwise.dsl.Dsl.*;
import static dev.stepwise.tests.support.HitTable.HIT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stepwise.core.explain.PlannedStep;
import dev.stepwise.core.planner.estimate.Size;
import dev.stepwise.core.stats.Count;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.dsl.table.Cols;
import dev.stepwise.dsl.table.Source;
import dev.stepwise.testkit.LocalSpark;
import dev.stepwise.tests.support.HitCols;
import dev.stepwise.tests.support.Traffic;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@Tag("every-spark")
@Timeout(60)
@ExtendWith(LocalSpark.class)
class PrepassFaultsTest {
    @TempDir
    static Path folder;

    private final SparkSession spark;
    private final Stepwise stepwise;

    PrepassFaultsTest(SparkSession spark) {
        this.spark = spark;
        this.stepwise = Traffic.on(spark, folder).with(HIT.parquet("troubled://" + folder.resolve("hit")));
        spark.conf().set("spark.stepwise.prepass.budget", "100s");
    }

    private static Source<? extends Cols<List<Object>, ?>> byPage(Source<HitCols> hits) {
        return from(hits).aggregate(h -> row(key(h.pageId), count()));
    }

    @Test
    void anUnreadableFooterCostsAnEstimateAndNotTheQuery() {
        TroubledFiles.install(spark, "fails", "part-00003.*");
        Count some = PlannedStep.of(stepwise.explain(byPage(HIT)).step("read hit"))
                .size()
                .orElseThrow()
                .rows();
        assertThat(some.expected()).isBetween(0.9 * Traffic.HITS, 1.1 * Traffic.HITS);
        assertThat(some.atMost()).isInfinite();

        TroubledFiles.install(spark, "fails", "part-.*");
        assertThat(Stepwise.on(spark)
                        .explain(byPage(HIT.parquet("troubled://" + folder.resolve("hit"))))
                        .toString())
                .contains("no estimate");
        assertThat(stepwise.list(byPage(HIT))).hasSize(500);
    }

    @Test
    void whatOneQueryHasReadServesTheNextUntilTheFilesChange() throws IOException {
        Path own = folder.resolve("changing");
        FileUtils.copyDirectory(folder.resolve("hit").toFile(), own.toFile());
        var hits = HIT.parquet("troubled://" + own);
        Supplier<Optional<Size>> another =
                () -> PlannedStep.of(stepwise.explain(byPage(from(hits).where(h -> h.pageId.lt(100))))
                                .step("aggregate"))
                        .size();
        TroubledFiles.install(spark, "fails", "");
        spark.conf().set("spark.stepwise.history.enabled", false);
        stepwise.explain(byPage(hits));

        TroubledFiles.install(spark, "fails", "part-.*");
        assertThat(another.get().orElseThrow().rows().expected()).isEqualTo(100);

        for (File file : FileUtils.listFiles(own.toFile(), new String[] {"parquet"}, false)) {
            Files.setLastModifiedTime(file.toPath(), FileTime.fromMillis(1_000_000));
        }
        assertThat(another.get()).isEmpty();
    }

    @Test
    void aFileThatHangsCostsOnlyTheBudget() {
        TroubledFiles.install(spark, "hangs", "part-.*");
        spark.conf().set("spark.stepwise.prepass.budget", "300ms");

        assertThat(stepwise.explain(byPage(HIT)).notes()).anyMatch(note -> note.contains("ran out of time"));
    }

    @Test
    void cancellingTheJobGroupEndsAPrepassThatReadsFiles() throws Exception {
        TroubledFiles.install(spark, "hangs", "part-.*");
        assertCancelled(HIT);
    }

    @Test
    void cancellingTheJobGroupEndsAProbeAndTheQueryDoesNotRun() throws Exception {
        assertCancelled(HIT.dataset(spark.range(0, 1_000_000, 1, 1)
                .selectExpr(
                        "id",
                        "id AS person_id",
                        "hash(sha2(repeat(string(id), 50000), 512)) AS page_id",
                        "id AS referrer_id",
                        "1D AS score")));
    }

    private void assertCancelled(Source<HitCols> hits) throws Exception {
        String group = UUID.randomUUID().toString();
        FutureTask<Object> query = new FutureTask<>(() -> {
            spark.sparkContext().setJobGroup(group, "to be cancelled", true);
            return stepwise.list(byPage(hits));
        });
        new Thread(query).start();
        while (!query.isDone() && !isSampling(group)) {
            Thread.sleep(20);
        }
        spark.sparkContext().cancelJobGroup(group);

        assertThatThrownBy(() -> query.get(10, TimeUnit.SECONDS))
                .cause()
                .isInstanceOf(CancellationException.class)
                .hasMessageContaining("pre-pass");
    }

    private boolean isSampling(String group) {
        var jobs = spark.sparkContext().statusTracker();
        return Thread.getAllStackTraces().keySet().stream()
                        .anyMatch(thread -> thread.getName().startsWith("stepwise-prepass"))
                && Arrays.stream(jobs.getJobIdsForGroup(group))
                        .anyMatch(id ->
                                jobs.getJobInfo(id).get().status() == org.apache.spark.JobExecutionStatus.RUNNING);
    }

    @Test
    void interruptingTheCallerEndsItToo() throws Exception {
        TroubledFiles.install(spark, "hangs", "part-.*");
        FutureTask<Object> query = new FutureTask<>(() -> stepwise.list(byPage(HIT)));
        Thread caller = new Thread(query);
        caller.start();
        while (!query.isDone()
                && Stream.of(caller.getStackTrace())
                        .noneMatch(frame -> frame.getClassName().endsWith(".Budget"))) {
            Thread.sleep(20);
        }
        caller.interrupt();

        assertThatThrownBy(() -> query.get(10, TimeUnit.SECONDS)).cause().isInstanceOf(CancellationException.class);
    }
}
