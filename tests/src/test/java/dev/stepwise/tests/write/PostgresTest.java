package dev.stepwise.tests.write;

import static dev.stepwise.dsl.Dsl.from;
import static dev.stepwise.dsl.Dsl.row;
import static dev.stepwise.tests.support.HitTable.HIT;
import static dev.stepwise.tests.support.PageTable.PAGE;
import static dev.stepwise.tests.write.EntryTable.ENTRY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.base.Throwables;
import dev.stepwise.annotations.Table;
import dev.stepwise.core.explain.PlannedStep;
import dev.stepwise.dsl.Assumption;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.dsl.query.Writing;
import dev.stepwise.dsl.table.Sink;
import dev.stepwise.tests.support.FinalPlan;
import dev.stepwise.tests.support.Results;
import dev.stepwise.tests.support.Traffic;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Needs {@code initdb} and {@code postgres} on the path. */
@Tag("servers")
class PostgresTest extends DatabaseOperations {
    private static Server server;

    PostgresTest(SparkSession spark) {
        super(spark, url(server.port()));
    }

    private static String url(int port) {
        return "jdbc:postgresql://127.0.0.1:" + port + "/postgres?user=tester&password=hidden-word";
    }

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        int port = Server.freePort();
        String script =
                "initdb -D data -U tester -A trust -E UTF8 && exec postgres -D data -h 127.0.0.1 -k '' -p " + port;
        server = Server.start(
                folder,
                port,
                Server.unprivileged(folder, "sh", "-c", script),
                () -> DriverManager.getConnection(url(port)));
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Override
    String createTable() {
        return "CREATE TABLE log (serial SERIAL, id BIGINT, day SMALLINT, text VARCHAR(9) CHECK (text <> 'bad'))";
    }

    @Test
    void aReplaceWhoseLastBatchIsRefusedLeavesTheOldRows() {
        assertABrokenConstraintLeavesTheOldRows();
    }

    @Test
    void aNewTableGivesBackEveryKindOfValue() {
        List<RoundTripTest.Flat> rows = List.of(
                new RoundTripTest.Flat(
                        "å\n'\"",
                        new byte[] {0, -1},
                        Long.MIN_VALUE,
                        0.1f,
                        Double.MIN_VALUE,
                        new BigDecimal("1.0000000001"),
                        true,
                        LocalDate.of(1900, 2, 28),
                        LocalDateTime.of(2026, 3, 29, 2, 30, 0, 1000),
                        Instant.parse("1969-12-31T23:59:59.999999Z"),
                        ""),
                new RoundTripTest.Flat(null, null, null, null, null, null, null, null, null, null, null));

        stepwise.write(FlatTable.FLAT.list(rows), Sink.jdbc(url, "public.\"Every Kind\"", Map.of()));

        assertThat(stepwise.list(FlatTable.FLAT.jdbc(url, "\"Every Kind\"", Map.of())))
                .usingRecursiveComparison()
                .isEqualTo(rows);
    }

    @Test
    void aTimeThatTheColumnWouldRoundIsRefused() {
        execute("CREATE TABLE visit (at TIMESTAMP(0))");
        Sink sink = Sink.jdbc(url, "visit", Map.of());
        LocalDateTime noon = LocalDateTime.of(2026, 3, 5, 12, 0);

        assertThat(stepwise.write(VisitTable.VISIT.list(List.of(new Visit(noon))), sink)
                        .rows())
                .isOne();
        assertThatThrownBy(() -> stepwise.write(
                        VisitTable.VISIT.list(List.of(new Visit(noon.plusNanos(1000)))), sink, Writing::append))
                .hasMessageContaining("has more digits than the column 'at'");
    }

    @Table
    record Visit(LocalDateTime at) {}

    @Test
    void aReplaceIsRefusedIfARowWasUpdatedWhileItRan() {
        Stepwise interrupted = stepwise.assuming(new Assumption(profile -> {
            execute("UPDATE log SET text = 'late' WHERE day = 2");
            return profile;
        }));

        assertThatThrownBy(() -> interrupted.write(Log.days("new", 1), sink(), Writing::replaceAll))
                .hasMessageContaining("could not serialize access");
        assertThat(Log.lines(stepwise, stored())).containsExactly("1 old", "2 late");
    }

    @Test
    void aColumnIsAddedWithTheRowsOrNotAtAll() {
        execute("ALTER TABLE log DROP COLUMN text, ADD CHECK (day < 9)");

        assertThatThrownBy(() -> stepwise.write(
                        Log.days("new", 9), sink(), w -> w.append().addColumns()))
                .hasMessageContaining("violates check constraint");
        assertThatThrownBy(() -> stepwise.write(Log.days("new", 3), sink(), Writing::append))
                .hasMessageContaining("no column 'text'");
        stepwise.write(Log.days("new", 3), sink(), w -> w.append().addColumns());

        assertThat(Log.lines(stepwise, stored())).containsExactly("1 null", "2 null", "3 new");
    }

    @Test
    void aLargeTableIsFilteredByTheDatabaseAndNotReadWholeToPlan() {
        // A row past the probe's limit would end the read of this view.
        execute(
                "CREATE VIEW endless AS SELECT i AS id, 'section' AS section FROM generate_series(1, 20000) i WHERE i < 9 OR 1 / (20000 - i) >= 0");
        var few =
                from(PAGE.jdbc(url, "endless", Map.of())).where(g -> g.id.lt(3)).select(g -> row(g.id));

        assertThat(stepwise.explain(few).steps().get(0).estimated()).isEmpty();
        assertThat(Results.lines(stepwise, few)).containsExactly("1", "2");
    }

    @Test
    void aSmallTableIsSampledAndBroadcast(@TempDir Path folder) {
        execute(
                "CREATE TABLE pages AS SELECT i AS \"ID\", 'section' || i % 10 AS \"Section\" FROM generate_series(0, 499) i");
        var pages = PAGE.jdbc(
                url,
                "pages",
                Map.of("partitionColumn", "ID", "lowerBound", "0", "upperBound", "500", "numPartitions", "3"));
        var query = from(HIT).join(pages).on((h, g) -> h.pageId.eq(g.id)).select((h, g) -> row(h.id, g.section));
        Stepwise traffic = Traffic.on(spark, folder);

        assertThat(PlannedStep.of(traffic.explain(query).step("read page"))
                        .size()
                        .orElseThrow()
                        .rows()
                        .expected())
                .isEqualTo(500);
        assertThat(PlannedStep.of(traffic.explain(from(pages).where(g -> g.section.eq("section3")))
                                .steps()
                                .get(1))
                        .size()
                        .orElseThrow()
                        .rows()
                        .expected())
                .isEqualTo(50);
        FinalPlan plan = FinalPlan.run(traffic.dataFrame(query));
        assertThat(plan.rows()).isEqualTo(Traffic.HITS);
        assertThat(plan.shuffledRows()).isLessThanOrEqualTo(500);
    }

    @Test
    void aQueryThatEmptiesAQueueLosesNoRowToThePrepass() {
        execute("CREATE FUNCTION taken() RETURNS SETOF log LANGUAGE sql AS 'DELETE FROM log RETURNING *'");

        assertThat(Log.lines(stepwise, ENTRY.jdbc(url, "(SELECT * FROM taken()) AS queue", Map.of())))
                .isEqualTo(OLD);
        assertThat(Log.lines(stepwise, stored())).isEmpty();
        execute("DROP FUNCTION taken");
    }

    @Test
    void noFailureShowsThePassword() {
        for (String broken : List.of(url.replace("/postgres?", "/missing?"), url.replace("postgresql", "unknown"))) {
            assertThat(Throwables.getStackTraceAsString(catchThrowable(
                            () -> stepwise.write(Log.days("new", 1), Sink.jdbc(broken, "log", Map.of())))))
                    .contains("cannot write the database's table log")
                    .doesNotContain("hidden-word");
        }
    }
}
