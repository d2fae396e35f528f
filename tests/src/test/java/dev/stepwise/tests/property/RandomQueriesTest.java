package dev.stepwise.tests.property;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.stepwise.core.decision.Rewrite;
import dev.stepwise.core.report.Report;
import dev.stepwise.core.report.ReportedStep;
import dev.stepwise.core.spark.NativeOperators;
import dev.stepwise.dsl.Prepared;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.dsl.internal.Internals;
import dev.stepwise.testkit.LocalSpark;
import dev.stepwise.tests.support.FakeProfiles;
import dev.stepwise.tests.support.Results;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Random queries over random tables give DuckDB's rows: untuned, as their {@code toSql()}, tuned, and tuned from profiles that are wrong on purpose.
 * For a longer or different run, set {@code -Dstepwise.queries} and {@code -Dstepwise.seed}.
 */
@Tag("every-engine")
@ExtendWith(LocalSpark.class)
@Tag("long")
class RandomQueriesTest {
    private static final int QUERIES = Integer.getInteger("stepwise.queries", 4 * RandomQueries.OPERATIONS / 3);

    /** Further seeds are only planned, and run where they make a rule fire that has not yet. */
    private static final int MOST_SEEDS = 30 * QUERIES;

    private static final long FIRST_SEED = Long.getLong("stepwise.seed", 0);
    private static final int WRONG_PROFILES = 4;

    @Test
    void tuningNeverChangesTheRows(SparkSession spark, Stepwise stepwise) throws SQLException {
        spark.conf().set("spark.sql.shuffle.partitions", 3);
        Set<String> rules = rulesOf(spark);
        // The DSL writes NOT IN as an anti join from the start.
        Set<String> fired = new TreeSet<>(Set.of(Rewrite.Kind.NOT_IN_AS_ANTI_JOIN.toString()));
        Multiset<Boolean> counted = HashMultiset.create();
        for (long seed = FIRST_SEED; goesOn(seed, QUERIES, fired, rules); seed++) {
            boolean searches = seed >= FIRST_SEED + QUERIES;
            Random random = new Random(new SplittableRandom(seed).nextLong());
            RandomTables data = RandomTables.of(random);
            RandomQueries.Drawn drawn = new RandomQueries(random, data).draw((int) (seed % RandomQueries.OPERATIONS));
            spark.conf().set("spark.sql.ansi.enabled", random.nextBoolean());
            List<String> expected = inDuckDb(data, drawn.sql());
            String what = "seed " + seed + ": " + drawn.sql();

            if (!searches) {
                assertThat(Results.untuned(spark, () -> sorted(stepwise.list(drawn.query()))))
                        .as("untuned, %s", what)
                        .isEqualTo(expected);
                String written = drawn.query().toSql();
                assertThat(sorted(cells(spark.sql(written).collectAsList())))
                        .as("%s%n%s", what, written)
                        .isEqualTo(expected);
            }
            Set<Set<String>> seen = new HashSet<>();
            for (int lie = 0; lie <= WRONG_PROFILES; lie++) {
                pretendCluster(spark, lie % 2 == 0);
                Prepared<RandomTables.Cell> tuned = (lie == 0
                                ? stepwise
                                : stepwise.assuming(FakeProfiles.wrong(random.nextLong())))
                        .prepare(drawn.query());
                // Running takes far longer than planning, so further lies run only where they lead to other rules.
                if (searches
                        ? !fired.containsAll(tuned.explain().rules())
                        : (seen.add(tuned.explain().rules()) || lie == 1)) {
                    assertThat(sorted(tuned.list()))
                            .as("%s%n%s", what, tuned.explain())
                            .isEqualTo(expected);
                    fired.addAll(tuned.explain().rules());
                    counted.add(assertCounted(tuned.report(), expected.size(), what));
                }
            }
        }

        assertThat(fired).containsExactlyInAnyOrderElementsOf(rules);
        assertThat(counted.count(true))
                .as("runs whose last steps were counted, of %s", counted.size())
                .isGreaterThan(counted.size() * 3 / 5);
    }

    @Test
    @Tag("slow")
    void tuningNeverChangesTheRowsOfSql(SparkSession spark, Stepwise stepwise) throws SQLException {
        spark.conf().set("spark.sql.shuffle.partitions", 3);
        // Spark would apply the filters of a list while it plans, and leave none to rewrite.
        spark.conf()
                .set(
                        "spark.sql.optimizer.excludedRules",
                        "org.apache.spark.sql.catalyst.optimizer.ConvertToLocalRelation");
        Set<String> rules = rulesOf(spark);
        Set<String> fired = new TreeSet<>();
        for (long seed = FIRST_SEED; goesOn(seed, 3 * QUERIES, fired, rules); seed++) {
            boolean searches = seed >= FIRST_SEED + 3L * QUERIES;
            Random random = new Random(new SplittableRandom(seed).nextLong());
            RandomTables data = RandomTables.of(random);
            String sql = new RandomQueries(random, data)
                    .draw((int) (seed % RandomQueries.OPERATIONS))
                    .sql();
            spark.conf().set("spark.sql.ansi.enabled", random.nextBoolean());
            for (int t = 0; t < data.tables().size(); t++) {
                spark.createDataFrame(
                                data.tables().get(t).stream()
                                        .map(cell -> RowFactory.create(Internals.definitionOf(CellTable.CELL)
                                                .encode(cell)
                                                .toArray()))
                                        .toList(),
                                CellTable.CELL.schema())
                        .createOrReplaceTempView("t" + t);
            }
            List<String> expected = inDuckDb(data, sql);

            Set<Set<String>> seen = new HashSet<>();
            for (int lie = 0; lie <= WRONG_PROFILES; lie++) {
                pretendCluster(spark, lie % 2 == 0);
                Prepared<Row> tuned = stepwise.assuming(FakeProfiles.wrong(random.nextLong()))
                        .sql("SELECT bigint(k), s, d, CAST(m AS DECIMAL(30, 2)), bigint(v) FROM (" + sql + ")");
                assertThat(tuned.explain().notes()).as(sql).noneMatch(note -> note.contains("untuned"));
                if (searches
                        ? !fired.containsAll(tuned.explain().rules())
                        : seen.add(tuned.explain().rules())) {
                    assertThat(sorted(cells(tuned.list())))
                            .as("seed %s: %s%n%s", seed, sql, tuned.explain())
                            .isEqualTo(expected);
                    fired.addAll(tuned.explain().rules());
                    assertCounted(tuned.report(), expected.size(), sql);
                }
            }
        }
        assertThat(fired).containsExactlyInAnyOrderElementsOf(rules);
    }

    private static boolean goesOn(long seed, int queries, Set<String> fired, Set<String> rules) {
        return seed < FIRST_SEED + (fired.containsAll(rules) ? queries : MOST_SEEDS);
    }

    /** Skew matters on more cores, and where little can be broadcast. */
    private static void pretendCluster(SparkSession spark, boolean skewMatters) {
        spark.conf().set("spark.stepwise.cluster.cores", skewMatters ? 6 : 2);
        spark.conf().set("spark.stepwise.cluster.driverMemory", skewMatters ? "200m" : "2g");
    }

    private static Set<String> rulesOf(SparkSession spark) {
        return Stream.of(Rewrite.Kind.values())
                .filter(NativeOperators.backend(spark.sessionState().conf())::suits)
                // DuckDB has no function with the same results, so JsonFieldsTest compares that with Spark's.
                .filter(kind -> kind != Rewrite.Kind.ONE_PARSE)
                .map(Rewrite.Kind::toString)
                .collect(toSet());
    }

    /** Hidden steps may still unite and filter what the last shown ones put out, but they add no row. False where Spark has
     * folded a last step away or fused it with another, so that it has no count. */
    private static boolean assertCounted(Report report, int rows, String what) {
        Set<Integer> read =
                report.steps().stream().flatMap(step -> step.inputs().stream()).collect(toSet());
        List<Optional<ReportedStep.Actual>> last = IntStream.range(
                        0, report.steps().size())
                .filter(i -> !read.contains(i))
                .mapToObj(i -> report.steps().get(i).actual().filter(ReportedStep.Actual::whole))
                .toList();
        assertThat(report.steps())
                .as("%s%n%s", what, report)
                .filteredOn(step -> step.join().isPresent() && !step.stages().isEmpty())
                .allMatch(join -> join.actual().isPresent());
        assertThat(report.toHtml()).contains("final plan");
        if (last.stream().anyMatch(Optional::isEmpty)) {
            return false;
        }
        assertThat(last.stream().mapToLong(count -> count.orElseThrow().rows()).sum())
                .as("%s%n%s", what, report)
                .isGreaterThanOrEqualTo(rows);
        return true;
    }

    private static List<RandomTables.Cell> cells(List<Row> rows) {
        return rows.stream()
                .map(row -> new RandomTables.Cell(row.getAs(0), row.getAs(1), row.getAs(2), row.getAs(3), row.getAs(4)))
                .toList();
    }

    /** Which of 0.0 and -0.0 stands for a group is left open. */
    private static List<String> sorted(List<RandomTables.Cell> rows) {
        return rows.stream()
                .map(c -> new RandomTables.Cell(c.k(), c.s(), c.d() == null ? null : c.d() + 0.0, c.m(), c.v())
                        .toString())
                .sorted()
                .toList();
    }

    private static List<String> inDuckDb(RandomTables data, String sql) throws SQLException {
        try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
                Statement statement = duck.createStatement()) {
            for (int t = 0; t < data.tables().size(); t++) {
                statement.execute(
                        "CREATE TABLE t" + t + " (k BIGINT, s VARCHAR, d DOUBLE, m DECIMAL(30, 2), v BIGINT)");
                try (PreparedStatement insert =
                        duck.prepareStatement("INSERT INTO t" + t + " VALUES (?, ?, ?, ?, ?)")) {
                    for (RandomTables.Cell cell : data.tables().get(t)) {
                        List<?> values = Internals.definitionOf(CellTable.CELL).encode(cell);
                        for (int i = 0; i < values.size(); i++) {
                            insert.setObject(i + 1, values.get(i));
                        }
                        insert.execute();
                    }
                }
            }
            List<RandomTables.Cell> rows = new ArrayList<>();
            try (ResultSet result =
                    statement.executeQuery("SELECT k::BIGINT, s, d, m::DECIMAL(30, 2), v::BIGINT FROM (" + sql + ")")) {
                while (result.next()) {
                    rows.add(new RandomTables.Cell(
                            (Long) result.getObject(1),
                            result.getString(2),
                            (Double) result.getObject(3),
                            result.getBigDecimal(4),
                            (Long) result.getObject(5)));
                }
            }
            return sorted(rows);
        }
    }
}
