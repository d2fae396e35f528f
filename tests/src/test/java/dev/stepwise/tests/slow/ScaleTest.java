package dev.stepwise.tests.slow;

import static dev.stepwise.dsl.Dsl.*;
import static dev.stepwise.tests.support.HitTable.HIT;
import static dev.stepwise.tests.support.PageTable.PAGE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stepwise.core.explain.PlannedStep;
import dev.stepwise.dsl.Prepared;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.tests.support.ChildJvm;
import dev.stepwise.tests.support.Traffic;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class ScaleTest {
    private static final long MB = 1 << 20;

    @TempDir
    Path folder;

    static long liveHeap() throws InterruptedException {
        // Spark's cleaner frees shuffles and broadcasts after one collection, for the next to find.
        for (int i = 0; i < 3; i++) {
            System.gc();
            Thread.sleep(500);
        }
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }

    /** With what Spark keeps for its UI cut short, which would otherwise grow for the first thousand queries. */
    private ChildJvm run(Class<?> program) throws Exception {
        return ChildJvm.run(
                folder,
                List.of(
                        "@" + Path.of("../spark-jvm.options").toAbsolutePath(),
                        "-Xmx512m",
                        "-Dspark.sql.ui.retainedExecutions=5",
                        "-Dspark.ui.retainedJobs=5",
                        "-Dspark.ui.retainedStages=5",
                        "-Dspark.ui.retainedTasks=20"),
                program);
    }

    static final class ManyQueries {
        private ManyQueries() {}

        public static void main(String[] arguments) throws Exception {
            try (SparkSession spark = ChildJvm.localSpark()) {
                var hits = HIT.dataset(
                        spark.read()
                                .parquet(
                                        Traffic.write(
                                                spark,
                                                Path.of("hit").toAbsolutePath(),
                                                "SELECT id, 1L AS person_id, CAST(id % 9 AS INT) AS page_id, id AS referrer_id, 1D AS score FROM range(0, 300000, 1, 1)")));
                Stepwise kept = Stepwise.on(spark);
                long early = 0;
                int listeners = 0;
                for (int i = 1; i <= 1000; i++) {
                    long from = i;
                    Prepared<List<Object>> query = (i % 2 == 0 ? kept : Stepwise.on(spark))
                            .prepare(from(hits).where(h -> h.id.ge(from)).aggregate(h -> row(key(h.pageId), count())));
                    assertThat(query.list()).hasSize(9);
                    assertThat(query.report().step("aggregate").actual()).isPresent();
                    if (i == 200) {
                        early = liveHeap();
                        listeners =
                                spark.sparkContext().listenerBus().listeners().size();
                    }
                }
                long late = liveHeap();
                System.out.println("heap after 200 and 1000 queries: " + early / MB + " and " + late / MB + " MB");
                assertThat(late - early).isLessThan(12 * MB);
                assertThat(spark.sparkContext().listenerBus().listeners()).hasSizeLessThanOrEqualTo(listeners);
                assertThat(spark.sparkContext().getPersistentRDDs().size()).isZero();
            }
        }
    }

    @Test
    void memoryStaysFlatOverAThousandQueries() throws Exception {
        System.out.print(run(ManyQueries.class).assertSucceeded());
    }

    static final class ManyFiles {
        private ManyFiles() {}

        public static void main(String[] arguments) throws Exception {
            try (SparkSession spark = ChildJvm.localSpark()) {
                String one = Traffic.write(
                        spark,
                        Path.of("one").toAbsolutePath(),
                        "SELECT CAST(id AS INT) AS id, concat('s', id % 10) AS section FROM range(0, 1000, 1, 1)");
                Path file =
                        Path.of(java.net.URI.create(spark.read().parquet(one).inputFiles()[0]));
                Path table = Files.createDirectory(Path.of("many").toAbsolutePath());
                for (int i = 0; i < 10_000; i++) {
                    Files.copy(file, table.resolve("part-" + i + ".parquet"));
                }
                long before = liveHeap();

                Prepared<List<Object>> query = Stepwise.on(spark)
                        .prepare(from(PAGE.parquet(table.toString()))
                                .where(p -> p.id.lt(100))
                                .aggregate(p -> row(key(p.section), count())));

                long held = liveHeap() - before;
                System.out.println("10,000 files: " + held / MB + " MB held");
                assertThat(query.explain().notes()).isEmpty();
                assertThat(PlannedStep.of(query.explain().step("where"))
                                .size()
                                .orElseThrow()
                                .rows()
                                .expected())
                        .isBetween(5e5, 2e6);
                assertThat(held).isLessThan(64 * MB);
            }
        }
    }

    @Test
    void tenThousandFilesAreProfiledWithinTheBudgetAndASmallHeap() throws Exception {
        System.out.print(run(ManyFiles.class).assertSucceeded());
    }
}
