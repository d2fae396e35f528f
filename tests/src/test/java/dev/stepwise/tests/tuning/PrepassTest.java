package dev.stepwise.tests.tuning;

import static dev.stepwise.dsl.Dsl.*;
import static dev.stepwise.dsl.Dsl.val;
import static dev.stepwise.tests.support.HitTable.HIT;
import static dev.stepwise.tests.support.PageTable.PAGE;
import static dev.stepwise.tests.support.PersonTable.PERSON;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.stepwise.core.decision.JoinStrategy;
import dev.stepwise.core.explain.ExplainedStep;
import dev.stepwise.core.explain.Explanation;
import dev.stepwise.core.explain.PlannedStep;
import dev.stepwise.core.stats.KeyStats;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.dsl.query.Query;
import dev.stepwise.dsl.table.Source;
import dev.stepwise.testkit.LocalSpark;
import dev.stepwise.tests.support.FinalPlan;
import dev.stepwise.tests.support.HitCols;
import dev.stepwise.tests.support.Observed;
import dev.stepwise.tests.support.PersonCols;
import dev.stepwise.tests.support.Results;
import dev.stepwise.tests.support.Traffic;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("every-spark")
@ExtendWith(LocalSpark.class)
class PrepassTest {
    private static final String SORTED_HITS =
            "SELECT id, IF(id >= 360000, -1L, id DIV 4) AS person_id, CAST(id DIV 40000 AS INT) AS page_id, id AS referrer_id, 1D AS score FROM range(0, 400000, 1, %d)";

    @TempDir
    static Path folder;

    private final SparkSession spark;
    private final Stepwise stepwise;

    PrepassTest(SparkSession spark) {
        this.spark = spark;
        this.stepwise = Traffic.on(spark, folder).withoutRewrites();
    }

    private double rows(Source<?> query) {
        List<ExplainedStep> steps = stepwise.explain(query).steps();
        return PlannedStep.of(steps.get(steps.size() - 1))
                .size()
                .orElseThrow()
                .rows()
                .expected();
    }

    private KeyStats personKey(Source<HitCols> hits) {
        return PlannedStep.of(stepwise.explain(from(hits).aggregate(h -> row(key(h.personId), count())))
                        .step("aggregate"))
                .keys()
                .get("person_id");
    }

    @Test
    void estimatesRowsKeysHotKeysAndNulls() {
        Explanation explanation = stepwise.explain(from(HIT)
                .where(h -> h.score.lt(500))
                .join(PERSON)
                .on((h, p) -> h.personId.eq(p.id))
                .aggregate((h, p) -> row(key(h.referrerId), count())));

        KeyStats people = PlannedStep.of(explanation.step("join person")).keys().get("left person_id");
        assertThat(PlannedStep.of(explanation.step("read hit"))
                        .size()
                        .orElseThrow()
                        .rows()
                        .expected())
                .isEqualTo(Traffic.HITS);
        assertThat(PlannedStep.of(explanation.step("join person"))
                        .size()
                        .orElseThrow()
                        .rows()
                        .expected())
                .isCloseTo(200_000, withinPercentage(15));
        assertThat(people.hotShares())
                .singleElement()
                .satisfies(share -> assertThat(share).isCloseTo(0.6, withinPercentage(5)));
        assertThat(people.domain()).isCloseTo(Traffic.PEOPLE, withinPercentage(25));
        assertThat(PlannedStep.of(explanation.step("aggregate"))
                        .keys()
                        .get("referrer_id")
                        .nullShare())
                .isCloseTo(0.7, withinPercentage(5));
        assertThat(explanation.toString()).contains("PrepassTest.java:", "estimate", "decision", "because");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 100})
    void sortedDataAndAHotKeyAtTheEndDoNotMislead(int files) {
        var hits = HIT.parquet(Traffic.write(spark, folder.resolve("sorted" + files), SORTED_HITS.formatted(files)));

        assertThat(rows(from(hits).where(h -> h.id.ge(300_000)))).isCloseTo(100_000, withinPercentage(15));
        assertThat(personKey(hits).hotShares())
                .singleElement()
                .satisfies(share -> assertThat(share).isCloseTo(0.1, withinPercentage(30)));
        assertThat(rows(from(hits).where(h -> h.id.ge(399_000))))
                .as("the very end")
                .isBetween(500.0, 10_000.0);
        assertThat(personKey(hits).distinct()).isCloseTo(90_000, withinPercentage(25));
    }

    @Test
    void anEqualityInEveryBranchJoinsAndAConstantPicksItsBranch() {
        var either = from(HIT)
                .crossJoin(PERSON)
                .where((h, p) -> h.personId
                        .eq(p.id)
                        .and(h.score.lt(100))
                        .or(h.personId.eq(p.id).and(h.score.ge(900))))
                .select((h, p) -> row(h.id, p.name));
        Function<String, Query<PersonCols>> marked =
                tier -> from(PERSON).select(p -> PERSON.copyOf(p).tier(val(tier)));

        assertThat(rows(either)).isCloseTo(Traffic.HITS / 5.0, withinPercentage(15));
        assertThat(Results.checksum(stepwise.dataFrame(either)))
                .isEqualTo(Results.untuned(spark, () -> Results.checksum(stepwise.dataFrame(either))));
        assertThat(rows(marked.apply("a")
                        .unionAll(marked.apply("b"))
                        .where(p -> p.tier.eq("b"))
                        .limit(100_000)))
                .isEqualTo(Traffic.PEOPLE);
    }

    @Test
    void onlyThePartitionsThatAFilterLeavesAreCounted() {
        String path = folder.resolve("partitioned").toString();
        spark.sql(SORTED_HITS.formatted(1)).write().partitionBy("page_id").parquet(path);

        assertThat(rows(from(HIT.parquet(path)).where(h -> h.pageId.eq(3)))).isEqualTo(40_000);
        assertThat(rows(from(HIT.parquet(path)).aggregate(h -> row(key(h.pageId), count()))))
                .isCloseTo(10, withinPercentage(20));
    }

    @Test
    void buildingRunsNoJobAndNeitherDoesExplainingParquet() {
        Dataset<Row> hits = spark.read().parquet(folder.resolve("hit").toString());

        assertThat(Observed.jobs(
                        spark,
                        () -> from(HIT.parquet("nowhere"))
                                .join(PERSON)
                                .on((h, p) -> h.personId.eq(p.id))
                                .select((h, p) -> p)
                                .limit(1)))
                .isZero();
        assertThat(Observed.jobs(
                        spark,
                        () -> assertThat(personKey(HIT.dataset(hits)).hotShares())
                                .hasSize(1)))
                .isZero();
    }

    @Test
    void tinyInputsAreNotSampledAndGetFewPartitions() {
        Dataset<Row> pages = spark.range(500).selectExpr("CAST(id AS INT) AS id", "CAST(id % 7 AS STRING) AS section");
        var query = from(PAGE.dataset(pages)).where(p -> p.id.gt(3)).aggregate(p -> row(key(p.section), count()));

        assertThat(Observed.jobs(
                        spark,
                        () -> assertThat(stepwise.explain(query).toString()).contains("tiny")))
                .isZero();
        assertThat(FinalPlan.run(stepwise.dataFrame(query)).partitionCounts()).containsExactly(2);
    }

    @Test
    void aSourceWithoutStatisticsGetsOneProbeWhichCanBeSwitchedOff() {
        Dataset<Row> list = stepwise.dataFrame(from(PAGE).limit(10));
        Dataset<Row> rdd = spark.createDataFrame(
                new org.apache.spark.api.java.JavaSparkContext(spark.sparkContext())
                        .parallelize(list.collectAsList(), 1),
                list.schema());
        var query = from(HIT.dataset(spark.read().parquet(folder.resolve("hit").toString())))
                .join(PAGE.dataset(rdd))
                .on((h, p) -> h.pageId.eq(p.id))
                .select((h, p) -> p);

        assertThat(Observed.jobs(
                        spark,
                        () -> assertThat(stepwise.explain(query)
                                        .step("join page")
                                        .join())
                                .contains(JoinStrategy.BROADCAST_RIGHT)))
                .isOne();
        spark.conf().set("spark.stepwise.prepass.probe", false);
        assertThat(Observed.jobs(
                        spark,
                        () -> assertThat(stepwise.explain(query)
                                        .step("join page")
                                        .join())
                                .contains(JoinStrategy.ADAPTIVE)))
                .isZero();
    }

    @Test
    void theUsersFunctionsAreNeverCalled() {
        AtomicInteger calls = new AtomicInteger();

        stepwise.explain(from(HIT)
                .where(h -> call(Boolean.class, id -> calls.incrementAndGet() > 0, h.id))
                .aggregate(h -> row(key(call(Long.class, id -> (long) calls.incrementAndGet(), h.id)), count())));

        assertThat(calls).hasValue(0);
    }

    @Test
    void aFilterThatThrowsOrASpentBudgetCostsOnlyTheEstimate() {
        assertThat(rows(from(HIT).where(h -> h.id.div(h.pageId).gt(0)))).isCloseTo(Traffic.HITS, withinPercentage(5));

        spark.conf().set("spark.stepwise.prepass.budget", "0s");
        var query = from(HIT).aggregate(h -> row(key(h.pageId), count()));
        assertThat(stepwise.explain(query).toString()).contains("no estimate");
        assertThat(stepwise.list(query)).hasSize(500);
    }

    @Test
    void aBadOptionIsNamed() {
        spark.conf().set("spark.stepwise.enabled", "nope");

        assertThatThrownBy(() -> stepwise.explain(PAGE))
                .hasMessage("spark.stepwise.enabled is 'nope' but must be true or false");
    }
}
