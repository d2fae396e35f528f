package dev.stepwise.tests.tuning;

import static dev.stepwise.dsl.Dsl.*;
import static dev.stepwise.tests.support.HitTable.HIT;
import static dev.stepwise.tests.support.PersonTable.PERSON;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stepwise.core.decision.JoinStrategy;
import dev.stepwise.dsl.Prepared;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.dsl.query.Query;
import dev.stepwise.dsl.table.Source;
import dev.stepwise.testkit.LocalSpark;
import dev.stepwise.tests.support.FinalPlan;
import dev.stepwise.tests.support.PersonCols;
import dev.stepwise.tests.support.Results;
import dev.stepwise.tests.support.Traffic;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.execution.joins.ShuffledHashJoinExec;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The planner's join strategies on real files. The cluster is declared small, so that small files can be too large. */
@Tag("every-spark")
@ExtendWith(LocalSpark.class)
class JoinChoiceTest {
    @TempDir
    static Path folder;

    private final SparkSession spark;
    private final Stepwise stepwise;

    JoinChoiceTest(SparkSession spark) {
        this.spark = spark;
        this.stepwise = Traffic.on(spark, folder).withoutRewrites();
        spark.conf().set("spark.stepwise.cluster.driverMemory", "160m");
    }

    private Prepared<List<Object>> hitsWith(Source<PersonCols> people) {
        return stepwise.prepare(from(HIT)
                .join(people)
                .on((h, p) -> h.id.eq(p.id))
                .named("people")
                .select((h, p) -> row(h.id, h.score, p.name)));
    }

    private Query<PersonCols> people(String name, String sql) {
        return from(PERSON.parquet(Traffic.write(spark, folder.resolve(name), sql)));
    }

    @Test
    void aDimensionThatIsSmallOnlyAfterItsFilterIsBroadcastAndTheLargeSideNeverShuffled() {
        var large = people(
                        "large",
                        "SELECT id, concat('tier', pmod(hash(id), 100)) AS tier, sha2(CAST(id AS STRING), 256) AS name FROM range(0, 400000, 1, 2)")
                .where(p -> p.tier.eq("tier7"));

        var query = from(HIT).leftJoin(large).on((h, p) -> h.id.eq(p.id)).select((h, p) -> row(h.id, p.name));

        FinalPlan plan = FinalPlan.run(stepwise.dataFrame(query));

        assertThat(plan.all(BroadcastHashJoinExec.class)).hasSize(1);
        assertThat(plan.shuffledRows())
                .as("only the filtered side, to be measured")
                .isBetween(3000L, 5000L);
        assertThat(Results.untuned(spark, () -> FinalPlan.run(stepwise.dataFrame(query)))
                        .shuffledRows())
                .isGreaterThan(Traffic.HITS);
    }

    @Test
    void aSideWhoseSizeIsBoundedIsBroadcastWithoutAnyShuffle() {
        assertThat(FinalPlan.run(hitsWith(PERSON).dataFrame()).partitionCounts())
                .isEmpty();
    }

    @Test
    void aTableThatIsSmallOnDiskAndHugeInMemoryIsNotBroadcast() {
        var packed = people(
                "packed",
                "SELECT id, 'x' AS tier, repeat(concat('segment-', id % 20), 90) AS name FROM range(0, 60000, 1, 1)");
        Function<Prepared<?>, Boolean> broadcastsIt =
                query -> FinalPlan.run(query.dataFrame()).all(BroadcastHashJoinExec.class).stream()
                        .anyMatch(join -> join.buildSide().toString().equals("BuildRight"));

        assertThat(Results.untuned(spark, () -> broadcastsIt.apply(hitsWith(packed))))
                .isTrue();
        assertThat(broadcastsIt.apply(hitsWith(packed))).isFalse();
        assertThat(hitsWith(packed).explain().step("people").toString()).contains("too large in memory");
    }

    @Test
    void largeRowsThatTheSampleMissesAreNotBroadcastButTheOtherSideMayBe() {
        // The few rows that pass the filter hold nearly all of the table's bytes.
        var lopsided = people(
                        "lopsided",
                        "SELECT id, IF(id BETWEEN 200000 AND 200039, 'big', 'small') AS tier, "
                                + "IF(id BETWEEN 200000 AND 200039, repeat(md5(CAST(id AS STRING)), 20000), '') AS name FROM range(0, 400000, 1, 2)")
                .where(p -> p.tier.eq("big"));
        Prepared<List<Object>> query = hitsWith(lopsided);

        FinalPlan plan = FinalPlan.run(query.dataFrame());

        assertThat(query.explain().step("people").join()).contains(JoinStrategy.BROADCAST_RIGHT);
        assertThat(plan.all(BroadcastHashJoinExec.class))
                .singleElement()
                .returns("BuildLeft", join -> join.buildSide().toString());
        assertThat(plan.rows()).isEqualTo(40);
    }

    @Test
    void aHashJoinWaitsForItsMeasurement() {
        spark.conf().set("spark.sql.autoBroadcastJoinThreshold", -1);
        spark.conf().set("spark.stepwise.cluster.executorMemory", "160m");
        var lopsided = people(
                "lopsided2",
                "SELECT id, IF(id % 10000 = 77, 'big', 'small') AS tier, IF(id % 10000 = 77, repeat(md5(CAST(id AS STRING)), 30000), '') AS name FROM range(0, 400000, 1, 2)");

        for (String tier : List.of("big", "none")) {
            Prepared<List<Object>> query =
                    hitsWith(lopsided.where(p -> p.tier.eq(tier).or(p.id.lt(50))));
            assertThat(query.explain().step("people").join()).contains(JoinStrategy.HASH_RIGHT);
            assertThat(FinalPlan.run(query.dataFrame()).all(ShuffledHashJoinExec.class))
                    .hasSize(tier.equals("big") ? 0 : 1);
        }
    }

    @Test
    void broadcastThatTheOperatorSwitchedOffStaysOff() {
        spark.conf().set("spark.sql.autoBroadcastJoinThreshold", -1);

        assertThat(FinalPlan.run(hitsWith(PERSON).dataFrame()).all(BroadcastHashJoinExec.class))
                .isEmpty();
    }

    @Test
    void withAqeOffAFewRowsOfAnRddAreBroadcast() {
        spark.conf().set("spark.sql.adaptive.enabled", false);
        Dataset<Row> few =
                spark.read().parquet(folder.resolve("person").toString()).where("id < 10");
        var rdd = spark.createDataFrame(
                JavaSparkContext.fromSparkContext(spark.sparkContext()).parallelize(few.collectAsList(), 1),
                few.schema());

        assertThat(FinalPlan.run(hitsWith(PERSON.dataset(rdd)).dataFrame()))
                .returns(List.of(), FinalPlan::partitionCounts)
                .returns(10L, FinalPlan::rows);
    }

    @Test
    void withAqeOffHintsStillApply() {
        spark.conf().set("spark.sql.adaptive.enabled", false);

        assertThat(FinalPlan.run(hitsWith(PERSON).dataFrame()))
                .returns(List.of(), FinalPlan::partitionCounts)
                .returns((long) Traffic.PEOPLE, FinalPlan::rows);
    }
}
