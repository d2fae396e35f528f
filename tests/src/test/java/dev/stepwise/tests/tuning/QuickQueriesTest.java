package dev.stepwise.tests.tuning;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stepwise.core.explain.Explanation;
import dev.stepwise.core.explain.PlannedStep;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which queries are too short to repay a sample. */
class QuickQueriesTest extends OnStar {
    private static final String UNSAMPLED = "planned without a sample";
    private static final String STAR = " FROM sales JOIN items USING (item_id) JOIN days USING (day_id) ";

    QuickQueriesTest(SparkSession spark) {
        super(spark);
    }

    @Test
    void aShortStarIsPlannedFromMetadataAndStillExplainedWithEstimates() {
        String sql = "SELECT brand, sum(price)" + STAR + "WHERE year = 2001 GROUP BY 1";

        sameRows(sql);
        Explanation explanation = stepwise.sql(sql).explain();
        assertThat(explanation.toString()).contains(UNSAMPLED, "skipByKeys");
        assertThat(explanation.steps())
                .last()
                .matches(groups -> Math.round(PlannedStep.of(groups)
                                .size()
                                .orElseThrow()
                                .rows()
                                .expected())
                        == 10);
    }

    @Test
    void anOptionSamplesItAllTheSame() {
        spark.conf().set("spark.stepwise.prepass.always", true);

        assertThat(stepwise.sql("SELECT count(*)" + STAR + "WHERE year = 2001")
                        .explain()
                        .toString())
                .contains("a sample")
                .doesNotContain(UNSAMPLED);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT count(*)" + STAR + "JOIN (SELECT item_id % 20 AS store_id FROM items) USING (store_id)",
                "SELECT count(*)" + STAR + "JOIN stock USING (day_id, item_id)",
                "SELECT count(*)" + STAR + "JOIN stores s ON s.store_id BETWEEN quantity AND quantity + 1",
                "SELECT count(DISTINCT price), count(DISTINCT brand)" + STAR,
                "SELECT rank() OVER (ORDER BY price)" + STAR,
                "SELECT sum(price)" + STAR + "WHERE year = 2001 UNION ALL SELECT sum(price)" + STAR
                        + "WHERE year = 2002"
            })
    void aStarThatCouldGoWrongIsSampled(String sql) {
        assertThat(stepwise.sql(sql).explain().toString()).contains("a sample").doesNotContain(UNSAMPLED);
    }
}
