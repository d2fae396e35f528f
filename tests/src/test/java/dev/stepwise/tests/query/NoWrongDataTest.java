package dev.stepwise.tests.query;

import static dev.stepwise.dsl.Dsl.*;
import static dev.stepwise.tests.query.NarrowTable.NARROW;
import static dev.stepwise.tests.query.RatesTable.RATES;
import static dev.stepwise.tests.support.CustomerTable.CUSTOMER;
import static dev.stepwise.tests.support.ItemTable.ITEM;
import static dev.stepwise.tests.support.OrderTable.ORDER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stepwise.annotations.Digits;
import dev.stepwise.annotations.Result;
import dev.stepwise.annotations.Table;
import dev.stepwise.core.QueryException;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.dsl.table.Binding;
import dev.stepwise.dsl.table.Source;
import dev.stepwise.testkit.LocalSpark;
import dev.stepwise.tests.support.FinalPlan;
import dev.stepwise.tests.support.ItemCols;
import dev.stepwise.tests.support.Results;
import dev.stepwise.tests.support.Shop;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What would be a wrong value is an error instead, with ANSI mode on and off. */
@ParameterizedClass
@ValueSource(booleans = {true, false})
@ExtendWith(LocalSpark.class)
class NoWrongDataTest {
    @Table
    record Rates(
            @Digits(precision = 38, scale = 18) BigDecimal a,
            @Digits(precision = 38, scale = 18) BigDecimal b,
            long big) {}

    @Result
    record Narrow(
            int count, @Digits(precision = 4, scale = 2) BigDecimal amount, float ratio) {}

    private final SparkSession spark;
    private final Stepwise shop;
    private final Binding<ItemCols> broken;

    NoWrongDataTest(boolean ansi, SparkSession spark) {
        spark.conf().set("spark.sql.ansi.enabled", ansi);
        this.spark = spark;
        this.shop = Shop.on(spark)
                .with(RATES.list(Collections.nCopies(
                        2, new Rates(new BigDecimal("0.00012345"), new BigDecimal("0.005"), Long.MAX_VALUE))));
        this.broken = ITEM.dataset(spark.sql(
                        "SELECT * FROM VALUES (10L, 1, 1.00), (11L, NULL, 2.00), (77L, NULL, NULL) AS t(order_id, quantity, price)")
                .repartition(1));
    }

    private void fails(Source<?> query, String message) {
        assertThatThrownBy(() -> shop.dataFrame(query).collectAsList()).hasStackTraceContaining(message);
    }

    @Test
    void arithmeticThatHasNoValueFails() {
        fails(from(RATES).select(r -> row(r.big.plus(1))), "verflow");
        fails(from(RATES).select(r -> row(r.big.negate().minus(1).abs())), "verflow");
        fails(from(RATES).total(r -> row(ALL.sum(r.big))), "verflow");
        fails(from(RATES).select(r -> row(partitionBy(r.a).sum(r.big))), "verflow");
        fails(from(RATES).select(r -> row(r.big.div(0))), "ivision by zero");
        fails(from(RATES).select(r -> row(r.a.div(0))), "ivision by zero");
        fails(from(RATES).select(r -> row(r.big.remainder(0))), "by zero");
        fails(from(CUSTOMER).select(c -> row(c.name.toInt())), "a string value cannot be converted to long");
        fails(from(CUSTOMER).select(c -> row(c.city.orFail())), "orFail() met a null");
        fails(from(CUSTOMER).select(c -> row(call(String.class, id -> null, c.id))), "the function returned null");
    }

    @Test
    void nullsAndEmptyInputsAreNoFault() {
        assertThat(Results.lines(
                        shop,
                        from(CUSTOMER)
                                .orderBy(c -> c.id)
                                .select(c -> row(
                                        c.referrerId.plus(1).times(2),
                                        c.id.div(c.id.minus(1).nullIf(0))))))
                .containsExactly("null null", "4 2.0", "4 1.5");
        assertThat(Results.lines(
                        shop,
                        from(ORDER)
                                .limit(0)
                                .total(o -> row(
                                        ALL.count(),
                                        ALL.sum(o.id),
                                        ALL.avg(o.total),
                                        ALL.avg(o.total, 2),
                                        ALL.max(o.day)))))
                .containsExactly("0 null null null null");
    }

    @Test
    void decimalsAreExactOrFail() {
        List<Object> row = shop.list(from(RATES)
                        .select(r -> row(
                                r.a.times(r.b),
                                r.a.plus(r.b),
                                val(new BigDecimal("0.00012345")).times(0.005))))
                .get(0);

        assertThat(row)
                .map(value -> ((BigDecimal) value).stripTrailingZeros().toPlainString())
                .containsExactly("0.00000061725", "0.00512345", "0.00000061725");
        fails(from(RATES).select(r -> row(r.a.times(r.a).times(r.a))), "exactly; round an operand");
    }

    @Test
    void aValueThatDoesNotFitItsFieldFails() {
        var one = val(BigDecimal.ONE);

        assertThat(shop.list(from(ORDER)
                        .where(o -> o.id.eq(11))
                        .select(o ->
                                NARROW.count(o.id).amount(o.total.times(0.5)).ratio(val(0.5)))))
                .containsExactly(new Narrow(11, new BigDecimal("15.25"), 0.5f));
        fails(
                from(RATES).select(r -> NARROW.count(r.big).amount(one).ratio(val(0.5))),
                "'9223372036854775807' does not fit Narrow.count");
        fails(
                from(RATES).select(r -> NARROW.count(val(1)).amount(r.b).ratio(val(0.5))),
                "does not fit Narrow.amount, a decimal(4,2); to drop digits, use round(2)");
        fails(
                from(RATES)
                        .select(r -> NARROW.count(val(1)).amount(one.times(100)).ratio(val(0.5))),
                "does not fit Narrow.amount");
        fails(from(RATES).select(r -> NARROW.count(val(1)).amount(one).ratio(val(1e300))), "does not fit Narrow.ratio");
    }

    @Test
    void aNullInANonNullColumnFailsWhereItIsUsed() {
        String message = "column item.quantity holds a null";

        assertThatThrownBy(() -> shop.list(from(broken).where(i -> i.orderId.eq(11))))
                .isInstanceOf(QueryException.class)
                .hasMessageStartingWith(message);
        fails(from(broken).total(i -> row(ALL.sum(i.quantity))), message);
        fails(from(broken).total(i -> row(ALL.count(i.quantity))), message);
        fails(from(broken).aggregate(i -> row(key(i.quantity), count())), message);
        fails(from(broken).select(i -> row(i.quantity.orNull().orElse(0))), message);
        fails(
                from(broken)
                        .where(i -> call(Boolean.class, quantity -> quantity > 0, i.quantity))
                        .select(i -> row(i.orderId)),
                message);
        fails(from(ITEM).unionAll(broken).select(i -> row(i.quantity)), message);
        fails(
                from(ORDER)
                        .leftJoin(broken)
                        .on((o, i) -> i.orderId.eq(o.id))
                        .select((o, i) -> row(i.quantity))
                        .select(r -> row(r.first.orElse(0))),
                message);
        fails(fullJoin(broken, ORDER).on((i, o) -> i.orderId.eq(o.id)).select((i, o) -> row(i.quantity)), message);
    }

    @Test
    void filtersAndJoinKeysFollowSql() {
        assertThat(Results.lines(
                        shop, from(broken).where(i -> i.quantity.plus(1).gt(0)).select(i -> row(i.quantity))))
                .containsExactly("1");
        assertThat(Results.lines(
                        shop,
                        from(broken)
                                .join(CUSTOMER)
                                .on((i, c) -> i.quantity.eq(c.id))
                                .select((i, c) -> row(i.quantity, c.name))))
                .containsExactly("1 Ash");
        assertThat(Results.lines(
                        shop,
                        from(ORDER)
                                .leftJoin(broken)
                                .on((o, i) -> i.orderId.eq(o.id))
                                .total((o, i) -> row(ALL.sum(i.price)))))
                .containsExactly("3.00");
    }

    @Test
    void pushedFiltersAndPruningEqualPlainSparks(@TempDir Path folder) {
        shop.dataFrame(ITEM).write().mode("overwrite").partitionBy("order_id").parquet(folder.toString());
        Function<Dataset<Row>, List<String>> pushed = rows -> {
            var scan = FinalPlan.run(rows).all(FileSourceScanExec.class).get(0).metadata();
            return Stream.of("PushedFilters", "PartitionFilters")
                    .flatMap(key ->
                            Pattern.compile(", ").splitAsStream(scan.apply(key).replaceAll("#\\d+L?|^\\[|]$", "")))
                    .sorted()
                    .toList();
        };
        var query = from(ITEM.parquet(folder.toString()))
                .select(i -> row(i.orderId, i.quantity, i.price))
                .where(r -> r.first.eq(10).and(r.second.gt(1)).and(r.third.lt(7.5)));

        assertThat(pushed.apply(shop.dataFrame(query)))
                .anyMatch(filter -> filter.contains("GreaterThan(quantity,1)"))
                .isEqualTo(pushed.apply(spark.read()
                        .parquet(folder.toString())
                        .where("order_id = 10 AND quantity > 1 AND price < 7.5")));
    }

    @Test
    void validateChecksAWholeSource() {
        var badStatus = ORDER.dataset(shop.dataFrame(ORDER).withColumn("status", functions.lit("LOST")));

        shop.validate(ITEM.list(Shop.ITEMS));
        assertThatThrownBy(() -> shop.validate(broken))
                .hasMessageContainingAll("item.quantity is not a non-null int in 2 row(s)", "item.price");
        assertThatThrownBy(() -> shop.validate(badStatus)).hasMessageContaining("orders.status");
        fails(badStatus, "'LOST' in column Order.status is no constant of enum Status");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTC", "America/Los_Angeles", "Pacific/Apia"})
    void noResultDependsOnTheSessionsZone(String zone) {
        spark.conf().set("spark.sql.session.timeZone", zone);
        // The first is an hour that Los Angeles skips, and the second a day that Apia skipped.
        var gap = val(Instant.parse("2026-03-08T02:30:00Z"));
        var skipped = val(LocalDate.of(2011, 12, 30));

        assertThat(Results.lines(
                        shop,
                        from(ORDER)
                                .limit(1)
                                .select(o -> row(
                                        gap.atZone(ZoneOffset.UTC),
                                        gap.atZone(ZoneId.of("Asia/Tokyo")).hour(),
                                        gap.atZone(ZoneOffset.UTC).toInstant(ZoneOffset.ofHours(1)),
                                        gap.plus(Duration.ofDays(1)),
                                        skipped.toDateTime().plusSeconds(86_400).toDay(),
                                        call(Long.class, LocalDate::toEpochDay, skipped)))))
                .containsExactly("2026-03-08T02:30 11 2026-03-08T01:30:00Z 2026-03-09T02:30:00Z 2011-12-31 15338");
    }
}
