package dev.stepwise.tests.tuning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.common.collect.ImmutableMap;
import dev.stepwise.core.explain.ExplainedStep;
import dev.stepwise.core.explain.PlannedStep;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.testkit.LocalSpark;
import dev.stepwise.tests.support.Star;
import dev.stepwise.tests.support.Traffic;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Estimates of whole queries, against their true counts. */
@Tag("slow")
@ExtendWith(LocalSpark.class)
class EstimatesTest {
    @TempDir
    static Path folder;

    private final SparkSession spark;

    EstimatesTest(SparkSession spark) {
        this.spark = spark;
        spark.conf().set("spark.stepwise.history.enabled", false);
    }

    private double estimate(String sql) {
        List<ExplainedStep> steps =
                Stepwise.on(spark).withoutRewrites().sql(sql).explain().steps();
        return PlannedStep.of(steps.get(steps.size() - 1))
                .size()
                .orElseThrow()
                .rows()
                .expected();
    }

    @Test
    void rowsAreEstimatedThroughJoinsGroupsAndWindows() {
        Star.register(spark, folder);
        String star =
                "SELECT price FROM sales JOIN items USING (item_id) JOIN stores USING (store_id) WHERE brand = 'brand0' AND region = ";
        Map<String, Integer> counts = ImmutableMap.<String, Integer>builder()
                .put("SELECT DISTINCT day_id FROM days JOIN sales USING (day_id) WHERE year = 2000", 366)
                .put("SELECT price FROM sales JOIN days USING (day_id) WHERE month = 11", Star.SALES * 150 / 1826)
                .put(star + "'north'", Star.SALES / 2)
                .put("SELECT year, count(*) FROM sales JOIN days USING (day_id) GROUP BY year", 5)
                .put(
                        "SELECT price FROM sales JOIN days USING (day_id) WHERE week = (SELECT max(week) FROM days WHERE year = 2001)",
                        Star.SALES * 7 / 1826)
                .put("SELECT item_id, note, count(*) FROM sales GROUP BY ALL", 2000)
                .put(
                        "SELECT price FROM sales s LEFT JOIN returns r ON s.sale_id = r.sale_id WHERE r.sale_id IS NULL",
                        Star.SALES / 10 * 9)
                .put("SELECT item_id FROM stock JOIN days USING (day_id) WHERE year = 2001", 52 * 2000)
                .put(
                        "SELECT item_id FROM stock JOIN days a USING (day_id) JOIN days b ON a.week = b.week WHERE b.year = 2001",
                        365 * 2000)
                .put(
                        "SELECT * FROM (SELECT row_number() OVER (PARTITION BY store_id ORDER BY sale_id) AS n FROM sales) WHERE n <= 100",
                        2000)
                .build();

        assertThat(counts)
                .allSatisfy((sql, count) -> assertThat(estimate(sql)).as(sql).isCloseTo(count, withinPercentage(30)));
        assertThat(estimate(star + "'south'"))
                .as("filters that exclude each other across the facts")
                .isLessThan(100);
        assertThat(estimate("SELECT day_id, item_id, store_id FROM sales GROUP BY ALL HAVING count(*) > 5"))
                .isLessThan(100);
    }

    @Test
    void keysThatComeInShortStretchesAllSurviveAJoinThatDropsMostStretches() {
        Star.register(spark, folder);
        String receipts = Traffic.write(
                spark,
                folder.resolve("receipts"),
                "SELECT pmod(hash(id DIV 10), 50) AS till, 36524L + pmod(hash(id DIV 10, 1), 1826) AS day_id FROM range(0, 400000, 1, 1)");

        assertThat(estimate("SELECT DISTINCT till FROM parquet.`" + receipts
                        + "` JOIN days USING (day_id) WHERE year = 2001"))
                .isCloseTo(50, withinPercentage(10));
    }

    @Test
    void keysAreKnownAboveASubqueryUnderAnOr() {
        Star.register(spark, folder);

        assertThat(
                        estimate(
                                "SELECT DISTINCT store_id FROM sales WHERE quantity = 1 OR sale_id IN (SELECT sale_id FROM returns)"))
                .isCloseTo(20, withinPercentage(10));
    }

    @Test
    void partitionsThatAreNotSampledHaveKeysOfTheirOwn() {
        String path = folder.resolve("by-day").toString();
        spark.sql("SELECT id DIV 4000 AS day, id % 5 AS till FROM range(0, 400000, 1, 1)")
                .write()
                .partitionBy("day")
                .parquet(path);

        assertThat(estimate("SELECT DISTINCT day, till FROM parquet.`" + path + "`"))
                .isCloseTo(500, withinPercentage(10));
    }

    @Test
    void listsAreAsLongAsTheFootersSay() {
        String lists = Traffic.write(
                spark, folder.resolve("lists"), "SELECT array_repeat(id, 1000) AS list FROM range(0, 400, 1, 1)");

        assertThat(estimate("SELECT explode(list) FROM parquet.`" + lists + "`"))
                .isEqualTo(400_000);
    }

    @ParameterizedTest
    @CsvSource({
        "PARQUET_1_0, true, 20000",
        "PARQUET_1_0, false, 777",
        "PARQUET_2_0, true, 777",
        "PARQUET_2_0, false, 20000"
    })
    void columnsStayInStepWhateverTheirPagesAndEncodings(String version, boolean dictionary, int pageRows) {
        String path = folder.resolve(version + dictionary).toString();
        spark.sql("""
                        SELECT id, IF(id % 3 = 0, NULL, string(id % 5000)) AS text, IF(id % 7 = 0, NULL, CAST(id / 100 AS DECIMAL(30, 2))) AS wide,
                               IF(id % 5 = 0, NULL, int(id)) AS number, id % 2 = 0 AS even FROM range(0, 200000, 1, 1)""")
                .write()
                .option("parquet.writer.version", version)
                .option("parquet.enable.dictionary", dictionary)
                .option("parquet.page.row.count.limit", pageRows)
                .parquet(path);

        assertThat(
                        estimate(
                                "SELECT * FROM parquet.`" + path
                                        + "` WHERE text = string(id % 5000) AND wide * 100 = id AND number = id AND even = (id % 2 = 0)"))
                .isCloseTo(200_000.0 * 2 / 3 * 6 / 7 * 4 / 5, withinPercentage(3));
    }
}
