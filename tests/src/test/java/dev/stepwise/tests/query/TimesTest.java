package dev.stepwise.tests.query;

import static dev.stepwise.dsl.Dsl.asDay;
import static dev.stepwise.dsl.Dsl.call;
import static dev.stepwise.dsl.Dsl.from;
import static dev.stepwise.dsl.Dsl.partitionBy;
import static dev.stepwise.dsl.Dsl.row;
import static dev.stepwise.dsl.Dsl.val;
import static dev.stepwise.tests.query.EventTable.EVENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stepwise.annotations.Table;
import dev.stepwise.core.QueryException;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.dsl.expr.Bool;
import dev.stepwise.dsl.expr.DateTime;
import dev.stepwise.dsl.expr.Moment;
import dev.stepwise.dsl.expr.Selectable;
import dev.stepwise.dsl.phase.PerRow;
import dev.stepwise.testkit.LocalSpark;
import dev.stepwise.tests.support.Results;
import dev.stepwise.tests.support.Shop;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Days and times, in a session whose own zone skips and repeats hours. */
@ExtendWith(LocalSpark.class)
class TimesTest {
    private static final ZoneId UTC = ZoneOffset.UTC;
    private static final ZoneId OSLO = ZoneId.of("Europe/Oslo");

    /** Its clocks went back from 00:01 to 23:01, so a day began twice. */
    private static final ZoneId ST_JOHNS = ZoneId.of("America/St_Johns");

    private static final Moment<PerRow> EARLY = val(Instant.parse("1969-12-31T23:59:58.500Z"));

    /** It does not exist in the session's zone. */
    private static final DateTime<PerRow> SKIPPED = val(LocalDateTime.parse("2026-03-08T02:37:10"));

    @Table
    record Event(long id, Instant at) {}

    private final SparkSession spark;
    private final Stepwise shop;

    TimesTest(SparkSession spark) {
        spark.conf().set("spark.sql.session.timeZone", "America/New_York");
        this.spark = spark;
        this.shop = Shop.on(spark);
    }

    @Test
    void anOffsetIsNeverDropped() {
        var text = val("2026-03-05T23:30:00-05:00");
        assertThatThrownBy(() -> Results.values(shop, text.toDateTime()))
                .isInstanceOf(QueryException.class)
                .hasMessageContaining("toMoment().atZone(zone)");
        assertThat(Results.values(
                        shop,
                        text.toDateTimeOrNull(),
                        text.toDayOrNull(),
                        val("2026-03-05 23:30:00Z").toDateTimeOrNull(),
                        text.toMoment(),
                        val("2026-03-05T23:30+01:00").toMoment(),
                        val("2026-03-05 23:30:00.25 Europe/Oslo").toMoment(),
                        val("2026-03-05T23:30:00").toMomentOrNull()))
                .isEqualTo("null|null|null|2026-03-06T04:30:00Z|2026-03-05T22:30:00Z|2026-03-05T22:30:00.250Z|null");
    }

    @Test
    void onlyAWholeDayIsADay() {
        assertThat(Results.values(
                        shop,
                        val("202603").toDayOrNull(),
                        val("2026").toDayOrNull(),
                        val("2026-03").toDateTimeOrNull(),
                        val("2026-03-05 or so").toDayOrNull(),
                        val("12:30:00").toDateTimeOrNull(),
                        val("2026-02-30").toDayOrNull(),
                        val(" 2026-3-5 ").toDay(),
                        val("2026-03-08 02:30").toDateTime(),
                        val("2026-03-05T10:00:00").toDay()))
                .isEqualTo("null|null|null|null|null|null|2026-03-05|2026-03-08T02:30|2026-03-05");
    }

    @Test
    void aTimeThatSparkCannotHoldIsRefused() {
        Stream.<Selectable<PerRow, ?, ?>>of(
                        val(LocalDate.MAX),
                        val(LocalDateTime.MIN),
                        val(Instant.MAX),
                        val(LocalDate.EPOCH).lt(LocalDate.MAX),
                        call(asDay(), any -> LocalDate.MAX, val(1)))
                .forEach(value -> assertThatThrownBy(() -> Results.values(shop, value))
                        .isInstanceOf(QueryException.class)
                        .hasMessageContaining("outside the times that Spark can hold"));
        assertThatThrownBy(() -> shop.list(EVENT.list(List.of(new Event(1, Instant.MAX)))))
                .hasMessageContaining("outside the times");
        assertThat(Results.values(shop, val(LocalDate.of(9999, 12, 31)))).isEqualTo("9999-12-31");
    }

    @Test
    void patternsReadAndWrite() {
        assertThat(Results.values(
                        shop,
                        val("5 mar 2026").toDay("d MMM yyyy"),
                        val("31/02/2026").toDayOrNull("dd/MM/yyyy"),
                        val("20260308023710").toDateTime("yyyyMMddHHmmss"),
                        val("08/Mar/2026:02:37:10 +0100").toMoment("dd/MMM/yyyy:HH:mm:ss Z"),
                        SKIPPED.format("EEE d.M. HH:mm"),
                        SKIPPED.toDay().format("yyyyMM"),
                        EARLY.format("HH:mm:ssXXX", OSLO)))
                .isEqualTo(
                        "2026-03-05|null|2026-03-08T02:37:10|2026-03-08T01:37:10Z|Sun 8.3. 02:37|202603|00:59:58+01:00");
        assertThatThrownBy(() -> Results.values(shop, val("x").toDay("dd/MM/yyyy")))
                .hasMessageContainingAll("TimesTest.java:", "by the pattern 'dd/MM/yyyy'");
    }

    @Test
    void whatWouldGuessOrDropIsAMistake() {
        var text = val("");
        assertThatThrownBy(() -> Results.values(
                        shop,
                        text.toDay("yyyy-mm-dd"),
                        text.toDay("dd/MM/yy"),
                        text.toDateTime("yyyy-MM-dd HH:mmXXX"),
                        text.toMoment("yyyy-MM-dd HH:mm"),
                        SKIPPED.toDay().format("HH"),
                        EARLY.truncatedTo(ChronoUnit.DAYS),
                        EARLY.since(EARLY, ChronoUnit.MONTHS),
                        EARLY.bucket(Duration.ZERO),
                        SKIPPED.format("YYYY-MM"),
                        text.toDayOrNull("yyyy-MM-DD"),
                        SKIPPED.format("hh:mm"),
                        text.toDay("yyyy-MM")))
                .hasMessageContainingAll(
                        "12 problems",
                        "the month is MM",
                        "the year is yyyy",
                        "the day of the month is dd",
                        "the hour of the day is HH",
                        "gives no whole day",
                        "has no century",
                        "use toMoment(pattern)",
                        "use toDateTime(pattern)",
                        "cannot format",
                        "call atZone",
                        "monthsSince",
                        "a bucket is");
    }

    @Test
    void epochsBucketsAndDifferences() {
        assertThat(Results.values(
                        shop,
                        EARLY.epochSeconds(),
                        EARLY.epochMillis(),
                        val(-1500).toMoment(TimeUnit.MILLISECONDS),
                        val(-1).toMoment(TimeUnit.NANOSECONDS),
                        val(31).toDayOfEpoch(),
                        val(LocalDate.of(1970, 2, 1)).epochDay(),
                        EARLY.bucket(Duration.ofMinutes(15)),
                        EARLY.plusSeconds(val(2)),
                        EARLY.since(Instant.EPOCH, ChronoUnit.SECONDS)))
                .isEqualTo(
                        "-2|-1500|1969-12-31T23:59:58.500Z|1969-12-31T23:59:59.999999Z|1970-02-01|31|1969-12-31T23:45:00Z|1970-01-01T00:00:00.500Z|-1");
        assertThat(Results.values(
                        shop,
                        SKIPPED.truncatedTo(ChronoUnit.HOURS),
                        SKIPPED.truncatedTo(ChronoUnit.WEEKS),
                        SKIPPED.bucket(Duration.ofMinutes(30)),
                        SKIPPED.minus(Duration.ofHours(1)),
                        SKIPPED.since(LocalDateTime.parse("2026-03-08T00:00"), ChronoUnit.MINUTES),
                        SKIPPED.toDay().monthsSince(LocalDate.of(2025, 1, 9)),
                        SKIPPED.dayOfWeek(),
                        EARLY.atZone(val("Asia/Tokyo")).hour()))
                .isEqualTo("2026-03-08T02:00|2026-03-02T00:00|2026-03-08T02:30|2026-03-08T01:37:10|157|13|7|8");
    }

    @Test
    void aRangeOverTimesTakesDurations() {
        var events = from(EVENT.list(LongStream.of(0, 30, 60, 61)
                .mapToObj(n -> new Event(n, Instant.ofEpochSecond(60 * n)))
                .toList()));
        assertThat(Results.lines(
                        shop,
                        events.select(e -> row(
                                e.id,
                                partitionBy()
                                        .orderBy(e.at)
                                        .range(Duration.ofHours(-1), Duration.ZERO)
                                        .count(),
                                partitionBy()
                                        .orderBy(e.at.atZone(UTC).desc())
                                        .range(Duration.ofMinutes(-1), Duration.ZERO)
                                        .max(e.id)))))
                .containsExactlyInAnyOrder("0 1 0", "30 2 30", "60 3 61", "61 3 61");
        assertThatThrownBy(() -> shop.prepare(events.select(
                        e -> row(partitionBy().orderBy(e.at).range(-1, 0).count()))))
                .hasMessageContaining("takes durations");
    }

    @Test
    void aFilterOnALocalDaySkipsAsOneOnTheInstantDoes(@TempDir Path folder) {
        spark.conf().set("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS");
        String path = folder.resolve("events").toString();
        spark.range(0, 24 * 20, 1, 20)
                .selectExpr("id", "timestamp_seconds(id * 3600) AS at")
                .write()
                .parquet(path);
        var rows = shop.dataFrame(
                from(EVENT.parquet(path)).where(e -> e.at.atZone(UTC).toDay().eq(LocalDate.of(1970, 1, 3))));

        assertThat(rows.collectAsList()).hasSize(24);
        assertThat(shop.report(rows).step("read event").actual().orElseThrow().rows())
                .isEqualTo(24);
    }

    @Test
    void comparisonsWithLocalTimesKeepTheirRowsWhereClocksChange() {
        List<Event> events = LongStream.range(0, 400)
                .mapToObj(
                        n -> new Event(n, Instant.parse("2005-10-28T02:30:30Z").plusSeconds(n * 1200)))
                .toList();
        Map<String, BiFunction<DateTime<PerRow>, LocalDate, Bool<PerRow>>> typed = Map.of(
                "=", (at, day) -> at.toDay().eq(day),
                "<", (at, day) -> val(day).gt(at.toDay()),
                "<=", (at, day) -> at.toDay().le(day),
                "in", (at, day) -> at.toDay().in(day, day.plusDays(2)),
                ">", (at, day) -> at.gt(day.atTime(0, 0, 30)));
        Map<String, BiPredicate<LocalDateTime, LocalDate>> plain = Map.of(
                "=", (at, day) -> at.toLocalDate().equals(day),
                "<", (at, day) -> at.toLocalDate().isBefore(day),
                "<=", (at, day) -> !at.toLocalDate().isAfter(day),
                "in", (at, day) -> List.of(day, day.plusDays(2)).contains(at.toLocalDate()),
                ">", (at, day) -> at.isAfter(day.atTime(0, 0, 30)));
        List<LocalDate> days =
                LocalDate.of(2005, 10, 28).datesUntil(LocalDate.of(2005, 11, 3)).toList();
        typed.forEach((name, test) -> assertThat(shop.list(from(EVENT.list(events))
                        .select(e -> {
                            List<Bool<PerRow>> tests = days.stream()
                                    .map(day -> test.apply(e.at.atZone(ST_JOHNS), day))
                                    .toList();
                            return row(
                                    tests.get(0), tests.get(1), tests.get(2), tests.get(3), tests.get(4), tests.get(5));
                        })))
                .as(name)
                .isEqualTo(events.stream()
                        .map(e -> days.stream()
                                .map(day -> plain.get(name).test(LocalDateTime.ofInstant(e.at(), ST_JOHNS), day))
                                .toList())
                        .toList()));
    }
}
