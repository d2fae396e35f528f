package dev.stepwise.tests.sources;

import static dev.stepwise.dsl.Dsl.count;
import static dev.stepwise.dsl.Dsl.from;
import static dev.stepwise.dsl.Dsl.key;
import static dev.stepwise.dsl.Dsl.row;
import static dev.stepwise.tests.support.HitTable.HIT;
import static dev.stepwise.tests.support.PageTable.PAGE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.stepwise.core.explain.Explanation;
import dev.stepwise.core.explain.PlannedStep;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.dsl.table.Source;
import dev.stepwise.testkit.LocalSpark;
import dev.stepwise.tests.support.FinalPlan;
import dev.stepwise.tests.support.HitCols;
import dev.stepwise.tests.support.Observed;
import dev.stepwise.tests.support.Traffic;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.TableScan;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.LongAccumulator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sources without footers. */
@Tag("every-spark")
@ExtendWith(LocalSpark.class)
class OtherSourcesTest {
    /** Sorted, with a hot person at the very end. */
    private static final String HITS =
            "SELECT id, IF(id >= 240000, -1L, id) AS person_id, CAST(id DIV 100000 AS INT) AS page_id, "
                    + "id AS referrer_id, 1D AS score FROM range(100000, 400000, 1, %d)";

    private static final StructType PAGES = StructType.fromDDL("id INT, section STRING");

    private final SparkSession spark;
    private final Stepwise stepwise;

    OtherSourcesTest(SparkSession spark) {
        this.spark = spark;
        this.stepwise = Stepwise.on(spark).withoutRewrites();
        spark.conf().set("spark.sql.shuffle.partitions", 2);
    }

    private void assertIsSampledAllOver(Source<HitCols> hits) {
        Explanation explanation =
                stepwise.explain(from(hits).where(h -> h.id.ge(200_000)).aggregate(h -> row(key(h.personId), count())));

        assertThat(PlannedStep.of(explanation.steps().get(0))
                        .size()
                        .orElseThrow()
                        .rows()
                        .expected())
                .isCloseTo(300_000, withinPercentage(10));
        assertThat(PlannedStep.of(explanation.steps().get(1))
                        .size()
                        .orElseThrow()
                        .rows()
                        .expected())
                .isCloseTo(200_000, withinPercentage(15));
        assertThat(PlannedStep.of(explanation.step("aggregate"))
                        .keys()
                        .get("person_id")
                        .hotShares())
                .singleElement()
                .satisfies(share -> assertThat(share).isCloseTo(0.8, withinPercentage(15)));
    }

    @Test
    void oneLargeTextFileIsSampledAllOverByOneJob(@TempDir Path folder) {
        String path = folder.resolve("hits").toString();
        Dataset<Row> hits = spark.sql(HITS.formatted(1));
        hits.write().json(path);
        Dataset<Row> read = spark.read().schema(hits.schema()).json(path);

        assertThat(Observed.jobs(spark, () -> assertIsSampledAllOver(HIT.dataset(read))))
                .isOne();
        assertIsSampledAllOver(HIT.json(path));
    }

    @Test
    void cachedRowsAreSampledAllOver() {
        Dataset<Row> hits = spark.sql(HITS.formatted(50)).cache();
        hits.count();

        assertIsSampledAllOver(HIT.dataset(hits));
        hits.unpersist();
    }

    /** A connector that tells no size. */
    private static final class Stream extends BaseRelation implements TableScan {
        private final SQLContext sql;
        private final LongAccumulator reads;

        Stream(SQLContext sql, LongAccumulator reads) {
            this.sql = sql;
            this.reads = reads;
        }

        @Override
        public SQLContext sqlContext() {
            return sql;
        }

        @Override
        public StructType schema() {
            return PAGES;
        }

        @Override
        public RDD<Row> buildScan() {
            return opened(sql.sparkSession(), reads).rdd();
        }
    }

    private static Iterator<Row> pages(LongAccumulator reads) {
        reads.add(1);
        return IntStream.range(0, 500)
                .mapToObj(id -> RowFactory.create(id, "s"))
                .iterator();
    }

    private static JavaRDD<Row> opened(SparkSession spark, LongAccumulator reads) {
        return JavaSparkContext.fromSparkContext(spark.sparkContext())
                .parallelize(new ArrayList<>(List.of(1)), 1)
                .flatMap(ticket -> pages(reads));
    }

    @ParameterizedTest
    @ValueSource(strings = {"connector", "RDD", "function"})
    void whatMayBeAStreamIsReadOnceAndDecidedOnItsMeasuredSize(String kind, @TempDir Path folder) {
        LongAccumulator reads = spark.sparkContext().longAccumulator();
        Dataset<Row> pages = switch (kind) {
            case "connector" -> spark.baseRelationToDataFrame(new Stream(spark.sqlContext(), reads));
            case "RDD" -> spark.createDataFrame(opened(spark, reads), PAGES);
            default ->
                spark.range(0, 1_000_000, 1, 1)
                        .mapPartitions((MapPartitionsFunction<Long, Row>) tickets -> pages(reads), Encoders.row(PAGES));
        };
        var prepared = Traffic.on(spark, folder)
                .prepare(from(HIT)
                        .join(PAGE.dataset(pages))
                        .on((h, g) -> h.pageId.eq(g.id))
                        .select((h, g) -> row(h.id, g.section)));

        assertThat(Observed.jobs(spark, prepared::explain)).isZero();
        assertThat(reads.value()).isZero();
        FinalPlan plan = FinalPlan.run(prepared.dataFrame());
        assertThat(plan.rows()).isEqualTo(Traffic.HITS);
        assertThat(plan.all(BroadcastHashJoinExec.class)).hasSize(1);
        assertThat(reads.value()).isOne();
    }
}
