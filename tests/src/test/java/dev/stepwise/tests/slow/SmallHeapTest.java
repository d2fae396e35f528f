package dev.stepwise.tests.slow;

import static dev.stepwise.dsl.Dsl.*;
import static dev.stepwise.tests.slow.DocTable.DOC;
import static dev.stepwise.tests.slow.SeriesTable.SERIES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stepwise.annotations.Table;
import dev.stepwise.core.decision.JoinStrategy;
import dev.stepwise.core.explain.PlannedStep;
import dev.stepwise.dsl.Prepared;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.dsl.table.Binding;
import dev.stepwise.tests.support.ChildJvm;
import dev.stepwise.tests.support.FakeProfiles;
import dev.stepwise.tests.support.Traffic;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.assertj.core.api.ThrowingConsumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Wide rows and many queries, each in a JVM whose heap is just enough for the untuned plan. */
@Tag("slow")
class SmallHeapTest {
    private static final long MB = 1 << 20;

    @Table
    record Doc(long id, long k, String body) {}

    @Table
    record Series(long id, List<Long> points) {}

    @TempDir
    Path folder;

    private enum Scenario {
        WIDE_ROWS_IN_THE_SAMPLE("1g", SmallHeapTest::wideRowsInTheSample),
        KEPT_DATASETS("1g", SmallHeapTest::keptDatasets),
        ONE_KEY_WITH_HUGE_ROWS("1g", SmallHeapTest::oneKeyWithHugeRows),
        CONCURRENT_BROADCASTS("1g", SmallHeapTest::concurrentBroadcasts),
        BARE_REPEATED_FIELD("512m", SmallHeapTest::bareRepeatedField);

        private final String heap;

        @SuppressWarnings("ImmutableEnumChecker")
        private final ThrowingConsumer<SparkSession> body;

        Scenario(String heap, ThrowingConsumer<SparkSession> body) {
            this.heap = heap;
            this.body = body;
        }
    }

    public static void main(String[] arguments) throws IOException {
        try (SparkSession spark = ChildJvm.localSpark()) {
            spark.conf().set("spark.sql.parquet.columnarReaderBatchSize", 128);
            Scenario.valueOf(arguments[0]).body.accept(spark);
        }
    }

    @ParameterizedTest
    @EnumSource
    void survives(Scenario scenario) throws Exception {
        List<String> flags = List.of("@" + Path.of("../spark-jvm.options").toAbsolutePath(), "-Xmx" + scenario.heap);

        System.out.print(ChildJvm.run(folder, flags, SmallHeapTest.class, scenario.name())
                .assertSucceeded());
    }

    private static Binding<DocCols> docs(SparkSession spark, String name, String key, String body, int rows) {
        return DOC.parquet(Traffic.write(
                spark,
                Path.of(name).toAbsolutePath(),
                "SELECT id, " + key + " AS k, " + body + " AS body FROM range(0, " + rows + ", 1, 4)"));
    }

    private static void wideRowsInTheSample(SparkSession spark) {
        var docs = docs(spark, "docs", "id", "repeat(md5(string(id % 500)), 512)", 36_000);
        Dataset<Row> unsampled = spark.sql(
                "SELECT id, id AS k, repeat(md5(string(id % 500)), 4096) AS body FROM range(0, 600000, 1, 2)");
        Prepared<List<Object>> query = Stepwise.on(spark)
                .prepare(from(docs)
                        .aggregate(d -> row(key(d.body.trim()), count()))
                        .total(g -> row(ALL.count())));

        assertThat(query.list()).containsExactly(List.of(500L));
        assertThat(PlannedStep.of(query.explain().step("aggregate"))
                        .keys()
                        .get("body")
                        .distinct())
                .isBetween(250.0, 2000.0);
        assertThat(PlannedStep.of(Stepwise.on(spark)
                                .explain(from(DOC.dataset(unsampled)).aggregate(d -> row(key(d.body), count())))
                                .step("read doc"))
                        .size()
                        .orElseThrow()
                        .rowBytes())
                .isGreaterThan(128 << 10);
    }

    private static void keptDatasets(SparkSession spark) throws InterruptedException {
        var docs = docs(spark, "docs", "id", "repeat(md5(string(id)), 128)", 40_000);
        Stepwise stepwise = Stepwise.on(spark);
        IntFunction<Dataset<Row>> query = i -> stepwise.dataFrame(
                from(docs).where(d -> d.body.contains("a" + i)).aggregate(d -> row(key(d.k), count())));
        assertThat(query.apply(9).count()).isPositive();
        long before = ScaleTest.liveHeap();

        List<Dataset<Row>> kept = IntStream.range(0, 8).mapToObj(query).toList();

        assertThat(ScaleTest.liveHeap() - before).isLessThan(8 * MB);
        assertThat(kept.get(0).count()).isPositive();
    }

    private static void oneKeyWithHugeRows(SparkSession spark) {
        var lopsided = docs(
                spark,
                "lopsided",
                "IF(id % 400 = 7, -1L, id)",
                "IF(id % 400 = 7, repeat('x', 180000), md5(string(id)))",
                1_000_000);
        var even = docs(spark, "even", "id - 1", "sha2(string(id), 512)", 4_000_000);
        spark.conf().set("spark.sql.autoBroadcastJoinThreshold", -1);
        Prepared<List<Object>> query = Stepwise.on(spark)
                // As if the sample had missed the huge rows.
                .assuming(FakeProfiles.uniform(6e5, 6e5))
                .prepare(from(even)
                        .join(lopsided)
                        .on((a, b) -> a.k.eq(b.k))
                        .named("join")
                        .total((a, b) ->
                                row(ALL.count(), ALL.max(a.body.concat(b.body).length()), ALL.max(a.id))));

        assertThat(query.explain().step("join").join()).contains(JoinStrategy.HASH_RIGHT);
        assertThat(query.list()).containsExactly(List.of(1_000_000L, 180_128, 1_000_000L));
    }

    private static void concurrentBroadcasts(SparkSession spark) {
        var dimension = docs(spark, "dimension", "id", "concat(md5(string(id)), md5(string(-id)))", 500_000);
        var facts = docs(spark, "facts", "id % 500000", "''", 3_000_000);
        Stepwise stepwise = Stepwise.on(spark);
        var query = from(facts)
                .join(dimension)
                .on((f, d) -> f.k.eq(d.k))
                .named("join")
                .total((f, d) -> row(ALL.count(), ALL.max(d.body.concat(f.body).length())));
        Supplier<JoinStrategy> run = () -> {
            Prepared<List<Object>> prepared = stepwise.prepare(query);
            assertThat(prepared.list()).containsExactly(List.of(3_000_000L, 64));
            return prepared.report().step("join").join().orElseThrow();
        };

        assertThat(IntStream.range(0, 12)
                        .mapToObj(i -> CompletableFuture.supplyAsync(run, task -> new Thread(task).start()))
                        .toList()
                        .stream()
                        .map(CompletableFuture::join))
                .contains(JoinStrategy.BROADCAST_RIGHT, JoinStrategy.SORT_MERGE);
        assertThat(run.get()).as("alone again").isEqualTo(JoinStrategy.BROADCAST_RIGHT);
    }

    private static void bareRepeatedField(SparkSession spark) throws IOException {
        MessageType schema =
                MessageTypeParser.parseMessageType("message m { required int64 id; repeated int64 points; }");
        try (var writer = ExampleParquetWriter.builder(new LocalOutputFile(Path.of("series.parquet")))
                .withType(schema)
                .withDictionaryEncoding(false)
                .withRowGroupSize(16 * MB)
                .build()) {
            for (long id = 0; id < 20_000; id++) {
                Group row = new SimpleGroup(schema).append("id", id);
                LongStream.range(0, 1000).forEach(point -> row.append("points", point));
                writer.write(row);
            }
        }
        var facts = docs(spark, "facts", "id", "''", 3_000_000);
        Prepared<List<Object>> query = Stepwise.on(spark)
                .prepare(from(facts)
                        .join(SERIES.parquet(
                                Path.of("series.parquet").toAbsolutePath().toString()))
                        .on((f, s) -> f.k.eq(s.id))
                        .total((f, s) -> row(ALL.countIf(s.points.contains(f.id)))));

        assertThat(PlannedStep.of(query.explain().step("read series"))
                        .size()
                        .orElseThrow()
                        .atMost())
                .isGreaterThan(160e6);
        assertThat(query.list()).containsExactly(List.of(1000L));
    }
}
