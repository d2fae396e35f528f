package dev.stepwise.tests.query;

import static dev.stepwise.dsl.Dsl.*;
import static dev.stepwise.tests.query.ContactTable.CONTACT;
import static dev.stepwise.tests.query.PlacedTable.PLACED;
import static dev.stepwise.tests.support.CustomerTable.CUSTOMER;
import static dev.stepwise.tests.support.ItemTable.ITEM;
import static dev.stepwise.tests.support.OrderTable.ORDER;
import static dev.stepwise.tests.support.SpendTable.SPEND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stepwise.annotations.Result;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.dsl.phase.Select;
import dev.stepwise.dsl.query.Query;
import dev.stepwise.dsl.table.Cols;
import dev.stepwise.dsl.table.Source;
import dev.stepwise.testkit.LocalSpark;
import dev.stepwise.tests.support.OrderCols;
import dev.stepwise.tests.support.Results;
import dev.stepwise.tests.support.Shop;
import java.math.BigDecimal;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.assertj.core.api.ListAssert;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Each operation against rows worked out by hand, tuned and untuned. */
@Tag("every-spark")
@ExtendWith(LocalSpark.class)
class OperationsTest {
    @Result
    record Placed(Shop.Customer customer, Shop.@Nullable Order order, long rank) {}

    @Result
    record Contact(@Nullable String city, String name, int id) {}

    private final SparkSession spark;
    private final Stepwise shop;

    OperationsTest(SparkSession spark) {
        this.spark = spark;
        this.shop = Shop.on(spark);
    }

    private ListAssert<String> rows(Source<? extends Cols<List<Object>, ?>> query) {
        List<String> tuned = Results.lines(shop, query);
        assertThat(tuned).containsExactlyInAnyOrderElementsOf(Results.untuned(spark, () -> Results.lines(shop, query)));
        return assertThat(tuned);
    }

    @Test
    void filtersJoinsAggregatesOrdersAndLimits() {
        var query = from(CUSTOMER)
                .where(c -> c.id.lt(3))
                .leftJoin(ORDER)
                .on((c, o) -> o.customerId.eq(c.id).and(o.status.eq(Shop.Status.PAID)))
                .aggregate((c, o) -> SPEND.name(key(c.name))
                        .total(sum(o.total).orElse(0))
                        .having(count(o.id).lt(5)))
                .orderBy(s -> s.total.desc().then(s.name));

        assertThat(shop.list(query))
                .containsExactly(
                        new Shop.Spend("Ash", new BigDecimal("10.00")),
                        new Shop.Spend("Birch", new BigDecimal("5.25")));
        assertThat(shop.dataset(query.limit(1)).collectAsList())
                .extracting(Shop.Spend::name)
                .containsExactly("Ash");
        rows(from(CUSTOMER).orderBy(c -> c.city.nullsLast().then(c.id.desc())).select(c -> row(c.id)))
                .containsExactly("3", "1", "2");
    }

    @Test
    void everyKindOfJoin() {
        rows(from(CUSTOMER).semiJoin(ORDER).on((c, o) -> o.customerId.eq(c.id)).select(c -> row(c.name)))
                .containsExactlyInAnyOrder("Ash", "Birch");
        rows(from(CUSTOMER).antiJoin(ORDER).on((c, o) -> o.customerId.eq(c.id)).select(c -> row(c.name)))
                .containsExactly("Cedar");
        rows(from(CUSTOMER).crossJoin(ITEM).total((c, i) -> row(ALL.count()))).containsExactly("9");
        rows(from(ORDER).join(ITEM).on((o, i) -> i.price.gt(o.total.times(5))).select((o, i) -> row(o.id, i.orderId)))
                .containsExactlyInAnyOrder("12 11", "13 11");
        rows(fullJoin(fullJoin(CUSTOMER, ORDER).on((c, o) -> o.customerId.eq(c.id)), ITEM)
                        .on((c, o, i) -> i.orderId.eq(o.id))
                        .select((c, o, i) -> row(c.name, o.id, i.quantity)))
                .containsExactlyInAnyOrder(
                        "Ash 10 2", "Ash 11 1", "Birch 12 null", "Cedar null null", "null 13 null", "null null 7");
    }

    @Test
    void aQueryJoinsItselfAndNullSafeKeysMatchNulls() {
        var customers = from(CUSTOMER).where(c -> c.id.gt(0));

        rows(customers
                        .join(customers)
                        .on((c, referrer) -> c.referrerId.eq(referrer.id))
                        .select((c, referrer) -> row(c.name, referrer.name)))
                .containsExactlyInAnyOrder("Birch Ash", "Cedar Ash");
        rows(customers
                        .join(customers)
                        .on((a, b) -> a.city.eqNullSafe(b.city).and(a.id.le(b.id)))
                        .select((a, b) -> row(a.id, b.id)))
                .containsExactlyInAnyOrder("1 1", "1 3", "2 2", "3 3");
    }

    @Test
    void eightTables() {
        rows(from(CUSTOMER)
                        .join(CUSTOMER)
                        .on((a, b) -> a.id.eq(b.id))
                        .join(CUSTOMER)
                        .on((a, b, c) -> b.id.eq(c.id))
                        .leftJoin(CUSTOMER)
                        .on((a, b, c, d) -> c.referrerId.eq(d.id))
                        .join(CUSTOMER)
                        .on((a, b, c, d, e) -> a.id.eq(e.id))
                        .join(ORDER)
                        .on((a, b, c, d, e, f) -> f.customerId.eq(e.id))
                        .leftJoin(ITEM)
                        .on((a, b, c, d, e, f, g) -> g.orderId.eq(f.id))
                        .join(CUSTOMER)
                        .on((a, b, c, d, e, f, g, h) -> h.id.eq(a.id))
                        .select((a, b, c, d, e, f, g, h) -> row(h.name, d.name, f.id, g.quantity)))
                .containsExactlyInAnyOrder("Ash null 10 2", "Ash null 11 1", "Birch Ash 12 null");
    }

    @Test
    void scalarSubqueries() {
        var mean = from(ORDER).scalar(o -> ALL.avg(o.total));
        var orders = from(ORDER).where(o -> o.id.gt(0));

        rows(orders.where(o -> o.total.gt(mean)).select(o -> row(o.id, mean))).containsExactly("11 11.687500");
        rows(orders.where(o -> o.total.eq(
                                orders.where(p -> p.customerId.eq(o.customerId)).scalar(p -> ALL.min(p.total))))
                        .select(o -> row(o.id)))
                .containsExactlyInAnyOrder("10", "12", "13");
        rows(from(CUSTOMER)
                        .select(c -> row(
                                c.id,
                                orders.where(o -> o.customerId.eq(c.id))
                                        .scalar(o -> ALL.count().plus(1)),
                                orders.where(o -> o.customerId.lt(c.id)).scalar(o -> ALL.max(o.id)))))
                .containsExactlyInAnyOrder("1 3 null", "2 2 11", "3 1 12");
    }

    @Test
    void existsAndInFollowSqlsNulls() {
        var referrers = from(CUSTOMER).values(c -> c.referrerId);

        rows(from(CUSTOMER)
                        .where(c -> from(ORDER)
                                .where(o -> o.customerId.eq(c.id).and(o.id.gt(c.id.plus(9))))
                                .exists())
                        .select(c -> row(c.id)))
                .containsExactlyInAnyOrder("1", "2");
        rows(from(CUSTOMER)
                        .where(c -> c.id.eq(1)
                                .or(from(ORDER)
                                        .where(o -> o.customerId.eq(c.id))
                                        .notExists()))
                        .select(c -> row(c.id)))
                .containsExactlyInAnyOrder("1", "3");
        rows(from(CUSTOMER)
                        .where(c -> from(ORDER)
                                .where(o -> o.customerId
                                        .eq(c.id)
                                        .and(o.id.in(from(ITEM).values(i -> i.orderId))))
                                .join(ITEM)
                                .on((o, i) -> i.orderId.eq(o.id))
                                .exists())
                        .select(c -> row(c.id)))
                .containsExactly("1");
        rows(from(CUSTOMER).where(c -> c.id.in(referrers)).select(c -> row(c.id)))
                .containsExactly("1");
        rows(from(CUSTOMER).where(c -> c.id.in(referrers).not()).select(c -> row(c.id)))
                .isEmpty();
        rows(from(CUSTOMER)
                        .where(c -> c.referrerId
                                .in(from(ITEM).values(i -> i.orderId))
                                .not())
                        .select(c -> row(c.id)))
                .containsExactlyInAnyOrder("2", "3");
        rows(from(CUSTOMER)
                        .select(c -> row(
                                c.id,
                                c.id.in(referrers),
                                c.referrerId.in(from(ITEM).limit(0).values(i -> i.orderId)))))
                .containsExactlyInAnyOrder("1 true false", "2 null false", "3 null false");
    }

    @Test
    void setOperations() {
        var cities = from(CUSTOMER).select(c -> row(c.city));
        var notes = from(ORDER).where(o -> o.id.lt(13)).select(o -> row(o.note));

        rows(cities.distinct()).containsExactlyInAnyOrder("Oslo", "null");
        rows(cities.unionAll(notes)).hasSize(6);
        rows(cities.union(notes)).containsExactlyInAnyOrder("Oslo", "null", "gift");
        rows(cities.intersect(notes)).containsExactly("null");
        rows(cities.except(notes)).containsExactly("Oslo");
        rows(from(ITEM)
                        .limit(1)
                        .select(i -> row(i.price))
                        .unionAll(from(ITEM).limit(1).select(i -> row(i.price.times(0.001)))))
                .containsExactlyInAnyOrder("5.00000", "0.00500");
    }

    @Test
    void rowsOfAnotherClassCombineByName() {
        var strangers = from(ORDER)
                .where(o -> o.id.eq(13))
                .select(o -> CONTACT.<Select>city(none()).name(val("?")).id(o.customerId));

        assertThat(shop.list(from(CUSTOMER).where(c -> c.id.eq(1)).as(CONTACT).unionAll(strangers)))
                .containsExactlyInAnyOrder(new Contact("Oslo", "Ash", 1), new Contact(null, "?", 9));
    }

    @Test
    void rollupAndCube() {
        var known = from(ORDER).where(o -> o.id.lt(13));

        rows(known.aggregate(o -> row(rollup(o.customerId), rollup(o.note), isTotalOver(o.note), sum(o.customerId))))
                .containsExactlyInAnyOrder(
                        "1 gift false 1",
                        "1 null false 1",
                        "2 null false 2",
                        "1 null true 2",
                        "2 null true 2",
                        "null null true 4");
        rows(known.aggregate(o -> row(cube(o.customerId), cube(o.status), count())))
                .hasSize(8)
                .contains("null PAID 2", "null null 3");
        rows(known.aggregate(o -> row(key(o.status), rollup(o.day.dayOfMonth()), count())))
                .containsExactlyInAnyOrder("PAID 1 1", "PAID 2 1", "PAID null 2", "OPEN 2 1", "OPEN null 1");
        rows(known.limit(0).aggregate(o -> row(rollup(o.customerId), sum(o.id))))
                .isEmpty();
    }

    @Test
    void windows() {
        rows(from(ORDER).select(o -> {
                    var byDay = partitionBy().orderBy(o.day);
                    return row(
                            o.id,
                            byDay.rank(),
                            byDay.denseRank(),
                            byDay.sum(o.total),
                            byDay.range(-1, -1).count(),
                            byDay.first(o.id));
                }))
                .containsExactlyInAnyOrder(
                        "10 1 1 10.00 0 10", "11 2 2 45.75 1 10", "12 2 2 45.75 1 10", "13 4 3 46.75 0 10");
        rows(from(ORDER).select(o -> {
                    var own = partitionBy(o.customerId);
                    var inTurn = own.orderBy(o.id);
                    return row(
                            o.id,
                            inTurn.lag(o.total),
                            inTurn.lead(o.id),
                            inTurn.rows(-1, 0).avg(o.id),
                            inTurn.ntile(2),
                            own.current(o.total).div(own.sum(o.total), 2));
                }))
                .containsExactlyInAnyOrder(
                        "10 null 11 10.0 1 0.25",
                        "11 10.00 null 10.5 2 0.75",
                        "12 null null 12.0 1 1.00",
                        "13 null null 13.0 1 1.00");
        rows(from(ORDER).qualify(o -> partitionBy(o.customerId).count().gt(1)).select(o -> row(o.id)))
                .containsExactlyInAnyOrder("10", "11");
        rows(from(ORDER)
                        .onePer(o -> partitionBy(o.customerId).orderBy(o.total.desc()))
                        .select(o -> row(o.id)))
                .containsExactlyInAnyOrder("11", "12", "13");
        rows(from(ORDER).onePer(o -> partitionBy(o.status)).select(o -> row(o.status)))
                .containsExactlyInAnyOrder("OPEN", "PAID");
    }

    @Test
    void wholeRowsNestAndListsExplode() {
        var placed = from(CUSTOMER)
                .leftJoin(ORDER)
                .on((c, o) -> o.customerId.eq(c.id))
                .select((c, o) -> PLACED.customer(c)
                        .order(o)
                        .rank(partitionBy(c.id).orderBy(o.total.desc()).rowNumber()))
                .where(p -> p.rank.eq(1).and(p.customer.city.eq("Oslo")))
                .orderBy(p -> p.customer.id);

        assertThat(shop.list(placed))
                .containsExactly(
                        new Placed(Shop.CUSTOMERS.get(0), Shop.ORDERS.get(1), 1),
                        new Placed(Shop.CUSTOMERS.get(2), null, 1));
        rows(from(ORDER)
                        .aggregate(o -> row(key(o.customerId), collectList(o)))
                        .where(r -> r.second.size().gt(1))
                        .explode(r -> r.second)
                        .select((r, o) -> row(o.id)))
                .containsExactlyInAnyOrder("10", "11");
        rows(from(CUSTOMER).explode(c -> c.city.split("s")).select((c, part) -> row(c.id, part.upper())))
                .containsExactlyInAnyOrder("1 O", "1 LO", "3 O", "3 LO");
    }

    private static Query<OrderCols> paid(Query<OrderCols> orders) {
        return orders.where(o -> o.status.eq(Shop.Status.PAID));
    }

    @Test
    void stepsAreReusableAndFiltersConditional() {
        rows(from(ORDER)
                        .apply(OperationsTest::paid)
                        .whereIf(true, o -> o.id.gt(10))
                        .whereIf(false, o -> o.id.lt(0))
                        .select(o -> row(o.id)))
                .containsExactly("12");
    }

    @Test
    void aDatasetTransformationIsAStep() {
        var shouted = from(CUSTOMER)
                .transform(CONTACT, rows -> rows.selectExpr("CAST(id AS INT) AS id", "upper(name) AS name", "city"));

        rows(shouted.join(ORDER).on((c, o) -> o.customerId.eq(c.id)).aggregate((c, o) -> row(key(c.name), count())))
                .containsExactlyInAnyOrder("ASH 2", "BIRCH 1");
    }

    @Test
    void aCachedQueryIsComputedOnceForSeveralOutputs() {
        var calls = spark.sparkContext().longAccumulator();
        var marked = from(ORDER.dataset(shop.dataFrame(ORDER).repartition(1)))
                .select(o -> row(
                        o.customerId,
                        callOrNull(
                                        Long.class,
                                        id -> {
                                            calls.add(1);
                                            return id;
                                        },
                                        o.id)
                                .toInt()));

        try (var cached = shop.cache(marked)) {
            assertThat(Results.lines(shop, from(cached).total(r -> row(ALL.sum(r.second)))))
                    .containsExactly("46");
            assertThat(shop.list(from(cached)
                            .join(CUSTOMER)
                            .on((r, c) -> r.first.eq(c.id))
                            .select((r, c) -> c)))
                    .hasSize(3);
        }
        assertThat(calls.value()).isEqualTo(4);
        assertThat(spark.sharedState().cacheManager().isEmpty()).isTrue();
    }
}
