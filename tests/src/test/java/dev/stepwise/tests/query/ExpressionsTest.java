package dev.stepwise.tests.query;

import static dev.stepwise.dsl.Dsl.*;
import static dev.stepwise.dsl.Dsl.listOf;
import static dev.stepwise.tests.support.OrderTable.ORDER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stepwise.dsl.Stepwise;
import dev.stepwise.dsl.expr.Day;
import dev.stepwise.dsl.expr.Dec;
import dev.stepwise.dsl.expr.Selectable;
import dev.stepwise.dsl.expr.Str;
import dev.stepwise.dsl.phase.PerRow;
import dev.stepwise.testkit.LocalSpark;
import dev.stepwise.tests.support.Results;
import dev.stepwise.tests.support.Shop;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each function against a value worked out by hand. */
@ExtendWith(LocalSpark.class)
class ExpressionsTest {
    private static final Day<PerRow> DAY = val(LocalDate.of(2024, 1, 31));
    private static final Str<PerRow> TEXT = val(" Ab,c ");
    private static final Dec<PerRow> AMOUNT = val(new BigDecimal("-2.45"));
    private static final ZoneId OSLO = ZoneId.of("Europe/Oslo");

    private final Stepwise shop;

    ExpressionsTest(SparkSession spark) {
        this.shop = Shop.on(spark);
    }

    @SafeVarargs
    @SuppressWarnings("varargs")
    private String values(Selectable<PerRow, ?, ?>... values) {
        return Results.values(shop, values);
    }

    @Test
    void strings() {
        assertThat(values(
                        TEXT.upper(),
                        TEXT.lower().trim(),
                        TEXT.length(),
                        TEXT.substring(2, 2),
                        TEXT.prepend("<").concat(">"),
                        TEXT.replace(",", ".")))
                .isEqualTo(" AB,C |ab,c|6|Ab|< Ab,c >| Ab.c ");
        assertThat(values(
                        TEXT.like("%b_c%"),
                        TEXT.startsWith("%"),
                        TEXT.endsWith("c "),
                        TEXT.contains(","),
                        TEXT.matches("[A-Z]b"),
                        TEXT.positionOf("b")))
                .isEqualTo("true|false|true|true|true|3");
        assertThat(values(
                        TEXT.extract("(\\w),(\\w)", 2),
                        TEXT.replaceAll("(\\w),", "$1$1"),
                        val("7").padLeft(3, "0"),
                        val("7").padRight(2, "."),
                        val("a.b.").split("."),
                        val("b|a|b").split("|").distinct().sorted().join("+")))
                .isEqualTo("c| Abbc |007|7.|[a, b, ]|a+b");
    }

    @Test
    void numbers() {
        assertThat(values(
                        val(7).div(2),
                        val(-7).remainder(3),
                        val(-7).abs(),
                        val(1).minus(AMOUNT),
                        val(2).atLeast(val(3)),
                        AMOUNT.subtractFrom(1).negate()))
                .isEqualTo("3.5|-1|7|3.45|3|-3.45");
        assertThat(values(
                        AMOUNT.round(1),
                        AMOUNT.floor(),
                        AMOUNT.ceil(),
                        AMOUNT.abs().times(val(2)),
                        AMOUNT.div(3),
                        AMOUNT.div(val(3), 1)))
                .isEqualTo("-2.5|-3|-2|4.90|-0.816667|-0.8");
        assertThat(values(
                        val(2.5).floor(),
                        val(1e300).ceil(),
                        val(9.0).sqrt().power(3),
                        val(0.0).ln(),
                        val(-1.0).sqrt().isNaN(),
                        val(0.0).exp().plus(0.256).round(2)))
                .isEqualTo("2.0|1.0E300|27.0|null|true|1.26");
    }

    @Test
    void datesAndTimes() {
        var clock = val(LocalDateTime.of(2026, 7, 1, 0, 30, 15, 1000));

        assertThat(values(
                        DAY.year(),
                        DAY.quarter(),
                        DAY.month(),
                        DAY.dayOfMonth(),
                        DAY.dayOfWeek(),
                        DAY.daysSince(LocalDate.of(2024, 1, 1))))
                .isEqualTo("2024|1|1|31|3|30");
        assertThat(values(
                        DAY.plusDays(1),
                        DAY.plusMonths(1),
                        DAY.startOfWeek(),
                        DAY.startOfMonth(),
                        DAY.plusDays(val(1)).endOfMonth(),
                        DAY.toDateTime()))
                .isEqualTo("2024-02-01|2024-02-29|2024-01-29|2024-01-01|2024-02-29|2024-01-31T00:00");
        assertThat(values(
                        clock.minute(),
                        clock.second(),
                        clock.plusSeconds(-3600).toDay(),
                        clock.toInstant(OSLO),
                        clock.toInstant(OSLO)
                                .plus(Duration.ofDays(183))
                                .atZone(OSLO)
                                .hour(),
                        val(Instant.EPOCH).epochMicros()))
                .isEqualTo("30|15|2026-06-30|2026-06-30T22:30:15.000001Z|23|0");
    }

    @Test
    void conditionsNullsAndCasts() {
        var nothing = val(1).nullIf(1);

        assertThat(values(
                        when(val(false), "a").when(val(true), "b").otherwise("c"),
                        when(val(false), AMOUNT).otherwise(0),
                        when(nothing.gt(0), 1).orNull(),
                        nothing.orElse(5),
                        nothing.eq(1).or(val(true)),
                        val(3).in(1, 2).not()))
                .isEqualTo("b|0.00|null|5|true|true");
        assertThat(values(
                        val("12").toInt(),
                        val("x").toIntOrNull(),
                        val("1.25").toDec(4, 1),
                        AMOUNT.toInt(),
                        val("2026-01-02").toDay(),
                        val(3).toDec().toStr()))
                .isEqualTo("12|null|1.3|-2|2026-01-02|3");
        assertThat(values(
                        val(3).between(3, 4),
                        val(3).in(List.of()),
                        listOf(val(1), val(2)).contains(2L),
                        listOf(val(1)).get(4),
                        when(val(true), Shop.Status.PAID).orNull(),
                        val(Shop.Status.OPEN).toStr().lower()))
                .isEqualTo("true|false|true|null|PAID|open");
    }

    @Test
    void aggregates() {
        assertThat(Results.lines(
                        shop,
                        from(ORDER)
                                .total(o -> row(
                                        ALL.count(o.note),
                                        ALL.countDistinct(o.customerId),
                                        ALL.countIf(o.total.gt(5)),
                                        ALL.percentile(o.id, 0.5),
                                        ALL.avg(o.total, 1),
                                        ALL.collectSet(o.day.dayOfMonth()).sorted()))))
                .containsExactly("2 3 3 11.5 11.7 [1, 2, 5]");
        assertThat(Results.lines(
                        shop,
                        from(ORDER)
                                .where(o -> o.customerId.eq(1))
                                .aggregate(o -> row(
                                        key(o.customerId),
                                        avg(o.total),
                                        avg(o.total, 1),
                                        stddev(o.id).round(3),
                                        min(o.day),
                                        approxCountDistinct(o.id).plus(count())))))
                .containsExactly("1 20.250000 20.3 0.707 2026-03-01 4");
    }

    @Test
    void javaFunctionsAndSparkColumns() {
        assertThat(values(
                        call(String.class, (text, times) -> text.trim().repeat(times.intValue()), TEXT, val(2))
                                .toStr()
                                .lower(),
                        call(LocalDate.class, day -> day.minusYears(1000), DAY),
                        callOrNull(Instant.class, n -> Instant.ofEpochSecond(n), val(1).nullIf(1)),
                        call(
                                Shop.Status.class,
                                (status, amount) -> amount.signum() < 0 ? Shop.Status.OPEN : status,
                                val(Shop.Status.PAID),
                                AMOUNT),
                        sparkColumn(String.class, functions::soundex, val("Miller")),
                        sparkColumn(Long.class, (a, b) -> functions.levenshtein(a, b), TEXT, val("Ab"))
                                .toInt()
                                .plus(1)))
                .isEqualTo("ab,cab,c|1024-01-31|null|OPEN|M460|5");
    }

    @Test
    void kindsOfNumberMix() {
        var none = val(1).nullIf(1);
        assertThat(values(
                        val(3).times(0.5),
                        val(3).times(new BigDecimal("0.5")),
                        AMOUNT.times(val(2.0)),
                        val(2).orNull().plus(AMOUNT.orNull()).round(1),
                        val(0.5).plus(val(1)),
                        val(1).div(val(4).orNull()),
                        AMOUNT.minus(none)))
                .isEqualTo("1.5|1.5|-4.9|-0.5|1.5|0.25|null");
        assertThat(values(
                        val(2).lt(2.5),
                        val(2).eq(val(new BigDecimal("2.00"))),
                        AMOUNT.gt(val(-3)),
                        AMOUNT.between(val(-2.5), 0),
                        val(Long.MAX_VALUE).eq(new BigDecimal(Long.MAX_VALUE - 1)),
                        val(2).in(val(1), val(2.0)),
                        val(0).eq(BigInteger.TWO.pow(64)),
                        AMOUNT.in(0.5, -2.45)))
                .isEqualTo("true|true|true|true|false|true|false|true");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void integerDivisionIsRightOrFails(boolean ansi, SparkSession spark) {
        spark.conf().set("spark.sql.ansi.enabled", ansi);
        assertThat(values(val(-7).quotient(2), val(7).quotient(val(-1)), val(7).quotient(val(0).nullIf(0))))
                .isEqualTo("-3|-7|null");
        assertThatThrownBy(() -> values(val(7).quotient(0))).hasMessageContaining("division by zero");
        assertThatThrownBy(() -> values(val(Long.MIN_VALUE).quotient(-1))).hasMessageContaining("overflow");
    }

    @Test
    void columnsStandWhereLiteralsDoAndTheReverse() {
        assertThat(values(
                        TEXT.substring(val(2), 2),
                        TEXT.substring(val(5).orNull()),
                        val("a\\Eb.c").split(val("\\E")),
                        val("7").padLeft(val(2), val("0")),
                        TEXT.extract(val("(b)"), val(1)),
                        DAY.plusMonths(val(1)),
                        val(2.0).power(val(3)),
                        val(1).atLeast(2),
                        val(1).nullIf(val(1)),
                        listOf(val("x")).get(val(0))))
                .isEqualTo("Ab|c |[a, b.c]|07|b|2024-02-29|8.0|2|null|x");
        assertThat(values(
                        when(val(false), 0.5).otherwise(2),
                        when(val(false), AMOUNT).otherwise(0.5),
                        when(val(true), LocalDate.EPOCH).orNull(),
                        when(val(false), true).otherwise(false)))
                .isEqualTo("2.0|0.50|1970-01-01|false");
        assertThatThrownBy(() -> values(when(val(true), 1).otherwise(0.5)))
                .hasMessageContaining("the first branch is a whole number");
    }
}
