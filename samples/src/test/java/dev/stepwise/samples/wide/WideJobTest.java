package dev.stepwise.samples.wide;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stepwise.dsl.Cached;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.testkit.LocalSpark;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(LocalSpark.class)
@Tag("long")
class WideJobTest {
    private static final String JOINED = """
            FROM line JOIN purchase USING (order_id) JOIN buyer USING (buyer_id) JOIN product USING (product_id) JOIN category USING (category_id)
            JOIN vendor USING (vendor_id) JOIN shop USING (shop_id) JOIN area USING (area_id) LEFT JOIN promotion USING (promotion_id)
            LEFT JOIN shipment USING (order_id) WHERE department = 'department 1'
            """;

    @Test
    void sixtyColumnsAndTheirOutputsEqualPlainSparks(SparkSession spark, @TempDir Path folder) {
        spark.conf().set("spark.sql.shuffle.partitions", 2);
        Stepwise stepwise = WideData.generate(spark, folder, 300);
        Dataset<Row> expected = spark.sql("""
                SELECT *, to_date(from_utc_timestamp(to_utc_timestamp(ordered_at, current_timezone()), 'Europe/Oslo')) AS order_day,
                       hour(from_utc_timestamp(to_utc_timestamp(ordered_at, current_timezone()), 'Europe/Oslo')) AS order_hour,
                       trunc(order_day, 'month') AS order_month, weekday(order_day) >= 5 AS weekend, unit_price * quantity AS gross, gross * (1 - discount) AS net,
                       round(net * tax_rate, 2) AS tax, unit_cost * quantity AS cost, net - cost AS margin, round(margin / net, 4) AS margin_share,
                       weight_kg * quantity AS total_kg, CASE WHEN quantity >= 8 THEN 'bulk' WHEN quantity >= 3 THEN 'several' ELSE 'few' END AS size,
                       promotion_name IS NOT NULL AS promoted, datediff(shipped_on, order_day) AS days_to_ship, datediff(delivered_on, shipped_on) AS days_in_transit,
                       datediff(order_day, joined_on) AS buyer_days, substring_index(email, '@', -1) AS email_domain
                """ + JOINED)
                .selectExpr(
                        "*",
                        "sum(net) OVER (PARTITION BY order_id) AS order_net",
                        "count(*) OVER (PARTITION BY order_id) AS lines_in_order",
                        "row_number() OVER (PARTITION BY order_id ORDER BY net DESC, line_number) AS rank_in_order");
        expected.createOrReplaceTempView("expected");

        try (Cached<FactCols> facts = stepwise.cache(WideJob.facts(Optional.of("department 1")))) {
            Dataset<Row> rows = stepwise.dataFrame(facts);

            assertThat(rows.columns()).hasSize(60);
            assertThat(text(rows))
                    .hasSizeGreaterThan(400)
                    .containsExactlyInAnyOrderElementsOf(text(expected.selectExpr(rows.columns())));
            assertThat(text(stepwise.dataFrame(WideJob.sales(facts))))
                    .isEqualTo(
                            text(
                                    spark.sql(
                                            "SELECT area_name, department, sum(net), count(DISTINCT order_id) FROM expected GROUP BY ROLLUP (area_name, department) ORDER BY 1, 2")));
            assertThat(text(stepwise.dataFrame(WideJob.bestBuyers(facts))))
                    .isEqualTo(
                            text(
                                    spark.sql(
                                            "SELECT segment, max_by(buyer_name, m), max(m) FROM (SELECT segment, buyer_name, sum(margin) m FROM expected GROUP BY 1, 2) GROUP BY 1 ORDER BY 1")));
        }
    }

    private static List<String> text(Dataset<Row> rows) {
        return rows.collectAsList().stream().map(row -> row.mkString("|")).toList();
    }
}
