package dev.stepwise.tests.tuning;

import static dev.stepwise.dsl.Dsl.from;
import static dev.stepwise.dsl.Dsl.partitionBy;
import static dev.stepwise.dsl.Dsl.row;
import static dev.stepwise.tests.support.HitTable.HIT;
import static dev.stepwise.tests.support.PersonTable.PERSON;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterators;
import dev.stepwise.dsl.Prepared;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.dsl.table.Source;
import dev.stepwise.testkit.LocalSpark;
import dev.stepwise.tests.support.FakeProfiles;
import dev.stepwise.tests.support.FinalPlan;
import dev.stepwise.tests.support.Results;
import dev.stepwise.tests.support.Traffic;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Hot keys that no broadcast can help with, planned for 64 cores. */
@Tag("slow")
@ExtendWith(LocalSpark.class)
class BalanceTest {
    @TempDir
    static Path folder;

    private final SparkSession spark;
    private final Stepwise stepwise;

    BalanceTest(SparkSession spark) {
        this.spark = spark;
        this.stepwise = Traffic.on(spark, folder);
        spark.conf().set("spark.stepwise.cluster.cores", 64);
    }

    private String clustered(int rows) {
        return "parquet.`"
                + Traffic.write(
                        spark,
                        folder.resolve("first" + rows),
                        "SELECT id, IF(id < %d, -1L, id) AS k FROM range(0, 200000, 1, 1)".formatted(rows))
                + "`";
    }

    @Test
    void aKeyThatFillsOneStretchOfEachSideIsSpread() {
        Prepared<Row> query = stepwise.sql(
                "SELECT a.id, b.id FROM " + clustered(2000) + " a JOIN " + clustered(3000) + " b USING (k)");

        assertThat(query.explain().rules()).as("%s", query.explain()).contains("spread exploding keys");
        assertThat(query.dataFrame()
                        .queryExecution()
                        .toRdd()
                        .toJavaRDD()
                        .mapPartitions(rows -> List.of(Iterators.size(rows)).iterator())
                        .collect())
                .allMatch(rows -> rows < 2000 * 3000 / 8);
    }

    @Test
    void withBroadcastsOffAHotWindowAndANullSafeJoinAreSplit() {
        spark.conf().set("spark.sql.autoBroadcastJoinThreshold", -1);
        Stepwise stepwise = this.stepwise.assuming(FakeProfiles.scaled(5));
        var counted = from(HIT)
                .select(h ->
                        row(h.id, h.score, h.pageId, partitionBy(h.personId).count(h.referrerId)));
        var matched = from(HIT)
                .leftJoin(PERSON)
                .on((h, p) -> h.referrerId.eqNullSafe(p.id))
                .select((h, p) -> row(h.id, h.score, p.name));

        assertThat(List.<Source<?>>of(counted, matched)).allSatisfy(query -> {
            assertThat(FinalPlan.run(stepwise.dataFrame(query)).splits())
                    .as("%s", stepwise.explain(query))
                    .contains(true);
            assertThat(Results.checksum(stepwise.dataFrame(query)))
                    .isEqualTo(Results.untuned(spark, () -> Results.checksum(stepwise.dataFrame(query))));
        });
    }
}
