package dev.stepwise.tests.slow;

import static dev.stepwise.dsl.Dsl.*;
import static dev.stepwise.tests.support.HitTable.HIT;
import static dev.stepwise.tests.support.PageTable.PAGE;
import static dev.stepwise.tests.support.PersonTable.PERSON;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stepwise.core.explain.PlannedStep;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.dsl.table.Sink;
import dev.stepwise.tests.support.ChildJvm;
import dev.stepwise.tests.support.FakeProfiles;
import dev.stepwise.tests.support.Results;
import dev.stepwise.tests.support.Traffic;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class KryoTest {
    private static final int FILES = 70;

    @TempDir
    Path folder;

    /** Everything of Stepwise's own that travels between the driver and its tasks. */
    public static void main(String[] arguments) throws IOException {
        try (SparkSession spark = ChildJvm.localSpark()) {
            Stepwise stepwise = Traffic.on(spark, Path.of("").toAbsolutePath());
            String csv = Path.of("csv").toAbsolutePath().toString();
            String copy = Path.of("copy").toAbsolutePath().toString();
            stepwise.dataFrame(PERSON)
                    .repartition(FILES)
                    .write()
                    .option("header", true)
                    .csv(csv);
            var some = from(HIT).where(h -> h.score.lt(30));

            assertThat(stepwise.write(
                                    from(PERSON.csv(csv)),
                                    Sink.parquet(copy),
                                    w -> w.partitionBy(p -> p.tier).fileSize("16k"))
                            .files())
                    .hasSizeGreaterThan(FILES);
            assertThat(Results.lines(
                            stepwise,
                            from(HIT)
                                    .join(PERSON.parquet(copy))
                                    .on((h, p) -> h.personId.eq(p.id))
                                    .total((h, p) -> row(ALL.count()))))
                    .containsExactly(Integer.toString(Traffic.HITS));
            assertThat(PlannedStep.of(stepwise.explain(from(PAGE.dataset(spark.sql(
                                                    "SELECT int(id) AS id, 'abcd' AS section FROM range(990000)")))
                                            .distinct())
                                    .step("read page"))
                            .size()
                            .orElseThrow()
                            .rowBytes())
                    .as("the width that a probe found")
                    .isEqualTo(48);
            // With more memory the filtered side would be broadcast.
            spark.conf().set("spark.stepwise.cluster.driverMemory", "200m");
            Results.sameRowsBy(
                    "Bloom filter of the other side",
                    spark,
                    stepwise.assuming(FakeProfiles.scaled(200)),
                    some.join(HIT)
                            .on((a, b) -> a.id.eq(b.id))
                            .select((a, b) -> row(a.personId, a.pageId, call(Double.class, score -> -score, b.score))));
        }
    }

    @Test
    void readingSamplingRewritingAndWritingWork() throws Exception {
        List<String> flags = List.of(
                "@" + Path.of("../spark-jvm.options").toAbsolutePath(),
                "-Dspark.serializer=org.apache.spark.serializer.KryoSerializer");

        assertThat(ChildJvm.run(folder, flags, KryoTest.class).assertSucceeded())
                .doesNotContain("untuned");
    }
}
