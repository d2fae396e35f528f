package dev.stepwise.tests.sources;

import static dev.stepwise.dsl.Dsl.count;
import static dev.stepwise.dsl.Dsl.from;
import static dev.stepwise.dsl.Dsl.key;
import static dev.stepwise.dsl.Dsl.row;
import static dev.stepwise.tests.support.HitTable.HIT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.stepwise.testkit.LocalSpark;
import dev.stepwise.tests.support.FinalPlan;
import dev.stepwise.tests.support.Observed;
import dev.stepwise.tests.support.Results;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.metrics.source.HiveCatalogMetrics;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@Tag("every-spark")
@ExtendWith(LocalSpark.class)
class OrcTablesTest extends SampledTables {
    private final SparkSession spark;

    OrcTablesTest(SparkSession spark) {
        this.spark = spark;
    }

    @Override
    SparkSession spark() {
        return spark;
    }

    @Override
    String using() {
        return "USING orc";
    }

    @Test
    void aQueryForOnePartitionListsNoOther() {
        String hits = table("by_page", "PARTITIONED BY (page_id)", HITS);
        var typed = from(HIT.catalog(hits)).where(h -> h.pageId.eq(7)).aggregate(h -> row(key(h.personId), count()));

        for (Runnable query : List.<Runnable>of(
                () -> stepwise().prepare(typed).explain(),
                () -> stepwise()
                        .sql("SELECT score, count(*) FROM " + hits + " WHERE page_id = 7 GROUP BY 1")
                        .explain())) {
            spark.catalog().refreshTable(hits);
            HiveCatalogMetrics.reset();
            query.run();

            assertThat(HiveCatalogMetrics.METRIC_FILES_DISCOVERED().getCount()).isOne();
        }
    }

    @Test
    void theKeysOfABroadcastSkipRowGroups() {
        String many = table("many", "", "SELECT id, id * 2 AS twice FROM range(0, 3000000, 1, 2)");
        String few = table("few", "", "SELECT id * 999999 AS id FROM range(0, 4, 1, 1)");
        String sql = "SELECT twice FROM " + many + " JOIN " + few + " USING (id)";

        assertThat(FinalPlan.run(stepwise().sql(sql).dataFrame()).scannedRows()).isLessThan(100_000);
        assertThat(Results.checksum(stepwise().sql(sql).dataFrame())).isEqualTo(Results.checksum(spark.sql(sql)));
    }

    @Test
    void manyStripesAndListsAreReadWithoutAJob(@TempDir Path folder) {
        String path = folder.resolve("stripes").toString();
        spark.sql("SELECT *, array(1, 2, 3) AS three FROM (" + HITS + ")")
                .write()
                .option("orc.stripe.row.count", 20_000)
                .orc(path);
        Dataset<Row> hits = spark.read().orc(path);
        hits.createOrReplaceTempView("hits");

        assertThat(Observed.jobs(spark, () -> {
                    assertTheHotKeyIsFound(HIT.dataset(hits));
                    assertThat(rows("SELECT id FROM hits WHERE id BETWEEN 130000 AND 189999")
                                    .expected())
                            .isCloseTo(60_000, withinPercentage(20));
                    assertThat(rows("SELECT explode(three) FROM hits").expected())
                            .isEqualTo(900_000);
                }))
                .isZero();
    }
}
