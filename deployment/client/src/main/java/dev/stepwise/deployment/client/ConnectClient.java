package dev.stepwise.deployment.client;

import static dev.stepwise.deployment.client.RemarkTable.REMARK;
import static dev.stepwise.deployment.client.ShopTable.SHOP;
import static dev.stepwise.deployment.client.TakingsTable.TAKINGS;
import static dev.stepwise.deployment.client.VisitTable.VISIT;
import static dev.stepwise.dsl.Dsl.*;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stepwise.annotations.Digits;
import dev.stepwise.annotations.Result;
import dev.stepwise.annotations.Table;
import dev.stepwise.core.QueryException;
import dev.stepwise.core.decision.Evidence;
import dev.stepwise.core.decision.JoinStrategy;
import dev.stepwise.core.explain.Explanation;
import dev.stepwise.core.explain.PlannedStep;
import dev.stepwise.dsl.Prepared;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.dsl.table.Sink;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Checks queries against a Connect server, given its address and a folder for the data. It fails as a test does. */
public final class ConnectClient {
    @Table
    record Visit(
            long id,
            long shopId,
            LocalDate day,
            @Digits(precision = 10, scale = 2) BigDecimal paid) {}

    @Table
    record Shop(long id, String region) {}

    @Result
    record Takings(String region, LocalDate lastDay, BigDecimal paid) {}

    @Table
    record Remark(long id, @Nullable String freeText) {}

    private ConnectClient() {}

    public static void main(String[] arguments) throws IOException {
        assertThat(ClassLoader.getSystemResource("org/apache/spark/sql/execution/SparkPlan.class"))
                .as("Spark's engine on the client")
                .isNull();
        String visits = arguments[1] + "/visits";
        try (SparkSession spark = SparkSession.builder().remote(arguments[0]).getOrCreate()) {
            spark.sql("""
                    SELECT id, IF(id % 10 < 4, 7, id % 5000) AS shop_id, date_add(DATE '2026-01-01', CAST(id % 300 AS INT)) AS day,
                      CAST(id % 977 / 10 AS DECIMAL(10, 2)) AS paid FROM range(0, 1500000, 1, 4)""").write().parquet(visits);
            spark.sql("SELECT id, concat('region ', id % 5) AS region FROM range(5000)")
                    .write()
                    .saveAsTable("shops");
            spark.read().parquet(visits).createOrReplaceTempView("visits");
            Stepwise stepwise = Stepwise.on(spark).with(VISIT.parquet(visits), SHOP.catalog("shops"));

            samplesAndHints(spark, stepwise);
            rewritesAndSaysWhatDoesNotApply(spark, stepwise);
            readsListsAndRefusesWhatNeedsADriver(stepwise, arguments[1]);
            findsAColumnThatOnlySomeFilesHave(spark, stepwise, arguments[1] + "/old remarks");
            runsLambdasOnceTheirJarsAreSent(spark, stepwise);
        }
    }

    private static void samplesAndHints(SparkSession spark, Stepwise stepwise) {
        Prepared<Takings> query = stepwise.withoutRewrites()
                .prepare(from(VISIT)
                        .where(v -> v.paid.lt(10))
                        .named("cheap")
                        .join(SHOP)
                        .on((v, s) -> v.shopId.eq(s.id))
                        .named("shops")
                        .aggregate((v, s) -> TAKINGS.region(key(s.region))
                                .lastDay(max(v.day))
                                .paid(sum(v.paid))));
        Explanation plan = query.explain();
        System.out.println(plan);

        assertThat(PlannedStep.of(plan.step("cheap")).size().orElseThrow().rows())
                .matches(rows -> rows.evidence() == Evidence.SAMPLE && Math.abs(rows.expected() - 153_500) < 15_000);
        assertThat(requireNonNull(PlannedStep.of(plan.step("shops")).keys().get("left shop_id"))
                        .topShare())
                .isBetween(0.3, 0.5);
        assertThat(plan.step("shops").join()).contains(JoinStrategy.BROADCAST_RIGHT);
        assertThat(query.list())
                .containsExactlyInAnyOrderElementsOf(spark
                        .sql(
                                "SELECT region, string(max(day)), sum(paid) FROM visits JOIN shops ON shop_id = shops.id WHERE paid < 10 GROUP BY 1")
                        .collectAsList()
                        .stream()
                        .map(row -> new Takings(row.getString(0), LocalDate.parse(row.getString(1)), row.getDecimal(2)))
                        .toList());

        var hashed = from(VISIT)
                .join(SHOP)
                .on((v, s) -> v.shopId.eq(s.id))
                .tune(t -> t.shuffledHash())
                .select((v, s) -> s);
        stepwise.dataFrame(hashed).createOrReplaceTempView("hashed");
        assertThat(spark.sql("EXPLAIN SELECT * FROM hashed").head().getString(0))
                .contains("ShuffledHashJoin");
    }

    private static void rewritesAndSaysWhatDoesNotApply(SparkSession spark, Stepwise stepwise) {
        Prepared<List<Object>> query = stepwise.prepare(from(VISIT)
                .join(VISIT)
                .on((a, b) -> a.shopId.eq(b.shopId))
                .aggregate((a, b) -> row(key(a.shopId), count()))
                .orderBy(r -> r.first)
                .tune(t -> t.partitions(3)));
        System.out.println(query.explain());

        assertThat(query.explain().rules()).contains("aggregate before the join");
        assertThat(query.explain().toString())
                .contains(
                        "This is a Spark Connect session",
                        "is not applied (partitions=3)",
                        "not applied without AQE and the extension: partitions");
        assertThat(query.dataFrame().collectAsList())
                .isEqualTo(spark.sql("SELECT shop_id, count(*) * count(*) FROM visits GROUP BY 1 ORDER BY 1")
                        .collectAsList());
    }

    private static void readsListsAndRefusesWhatNeedsADriver(Stepwise stepwise, String folder) {
        List<Visit> rows = List.of(new Visit(1, 2, LocalDate.of(2026, 3, 1), new BigDecimal("1.50")));
        assertThat(stepwise.list(VISIT.list(rows))).isEqualTo(rows);
        assertThat(stepwise.dataset(VISIT.list(rows)).collectAsList()).isEqualTo(rows);
        try (var cached = stepwise.cache(from(SHOP).where(s -> s.id.lt(3)))) {
            assertThat(stepwise.list(cached)).hasSize(3);
        }
        stepwise.validate(SHOP.catalog("shops"));

        assertThatThrownBy(() -> stepwise.list(SHOP.csv(folder)))
                .isInstanceOf(QueryException.class)
                .hasMessageContaining("format(\"csv\"");
        assertThatThrownBy(() -> stepwise.list(SHOP.json(folder)))
                .isInstanceOf(QueryException.class)
                .hasMessageContaining("format(\"json\"");
        assertThatThrownBy(() -> stepwise.write(SHOP, Sink.parquet(folder + "/out")))
                .isInstanceOf(QueryException.class)
                .hasMessageContaining("dataFrame(query).write()");
        assertThatThrownBy(() -> stepwise.prepare(SHOP).report())
                .isInstanceOf(QueryException.class)
                .hasMessageContaining("not possible over Spark Connect");
    }

    private static void findsAColumnThatOnlySomeFilesHave(SparkSession spark, Stepwise stepwise, String path) {
        spark.sql("SELECT 1L AS id").write().parquet(path + "/day=1");
        spark.sql("SELECT 2L AS id, 'x' AS freeText").write().parquet(path + "/day=2");

        assertThat(stepwise.list(REMARK.format("parquet", Map.of(), path)))
                .containsExactlyInAnyOrder(new Remark(1, null), new Remark(2, "x"));
        assertThatThrownBy(() ->
                        stepwise.list(REMARK.dataset(spark.read().parquet(path)).mayLack("free_text")))
                .hasMessageContainingAll("column 'free_text'", "mergeSchema");

        spark.sql("SELECT 3L AS id, 'y' AS free_text").write().parquet(path + "/day=3");
        assertThatThrownBy(() -> stepwise.list(REMARK.parquet(path))).hasMessageContaining("is spelled both");
    }

    private static void runsLambdasOnceTheirJarsAreSent(SparkSession spark, Stepwise stepwise) {
        Stream.of(ConnectClient.class, Stepwise.class, QueryException.class)
                .forEach(type -> spark.addArtifact(
                        type.getProtectionDomain().getCodeSource().getLocation().getPath()));

        assertThat(stepwise.list(from(SHOP)
                        .where(s -> s.id.eq(3))
                        .select(s -> row(call(String.class, (String region) -> region + "!", s.region)))))
                .containsExactly(List.of("region 3!"));
    }
}
