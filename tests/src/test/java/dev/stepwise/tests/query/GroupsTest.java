package dev.stepwise.tests.query;

import static dev.stepwise.dsl.Dsl.ALL;
import static dev.stepwise.dsl.Dsl.from;
import static dev.stepwise.dsl.Dsl.key;
import static dev.stepwise.dsl.Dsl.partitionBy;
import static dev.stepwise.dsl.Dsl.perGroup;
import static dev.stepwise.dsl.Dsl.pivot;
import static dev.stepwise.dsl.Dsl.row;
import static dev.stepwise.dsl.Dsl.val;
import static dev.stepwise.tests.query.ReadingTable.READING;
import static dev.stepwise.tests.support.CustomerTable.CUSTOMER;
import static dev.stepwise.tests.support.OrderTable.ORDER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stepwise.annotations.Table;
import dev.stepwise.core.QueryException;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.dsl.expr.DecOpt;
import dev.stepwise.dsl.expr.IntOpt;
import dev.stepwise.dsl.phase.PerRow;
import dev.stepwise.testkit.LocalSpark;
import dev.stepwise.tests.support.CustomerCols;
import dev.stepwise.tests.support.FakeProfiles;
import dev.stepwise.tests.support.Results;
import dev.stepwise.tests.support.Shop;
import dev.stepwise.tests.support.Traffic;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The awkward cases of aggregates, windows and scalar subqueries. The manual has the ordinary ones, beside their SQL. */
@ExtendWith(LocalSpark.class)
class GroupsTest {
    @Table
    record Reading(long place, @Nullable Double value) {}

    private final SparkSession spark;
    private final Stepwise shop;

    GroupsTest(SparkSession spark) {
        this.spark = spark;
        this.shop = Shop.on(spark);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aConstantColumnHasNoCorrelation(boolean ansi) {
        spark.conf().set("spark.sql.ansi.enabled", ansi);
        assertThat(Results.lines(
                        shop,
                        from(ORDER)
                                .total(o -> row(
                                        ALL.corr(o.id, val(1)),
                                        ALL.corr(o.id, o.id.nullIf(13).negate())))))
                .containsExactly("null -1.0");
    }

    @Test
    void aFilterKeepsRowsFromAnArgumentThatWouldFail() {
        assertThat(Results.lines(shop, from(ORDER).total(o -> {
                    var others = ALL.filter(o.customerId.ne(1));
                    var quotient = val(8).quotient(o.customerId.minus(1));
                    return row(
                            others.sum(quotient),
                            others.maxBy(quotient, o.day),
                            ALL.filter(val(false)).count(),
                            ALL.filter(val(false)).collectList(o.id));
                })))
                .containsExactly("9 1 0 []");
    }

    @Test
    void distinctCountsOverWindowsTreatNanAndZeroAsGroupsDo() {
        List<Double> values = Arrays.asList(Double.NaN, 0.0, null, Double.NaN, -0.0, 1.0);
        var readings = from(READING.list(IntStream.range(0, values.size())
                .mapToObj(i -> new Reading(i, values.get(i)))
                .toList()));

        assertThat(Results.lines(shop, readings.select(r -> {
                    var ordered = partitionBy().orderBy(r.place);
                    return row(
                            r.place,
                            partitionBy().countDistinct(r.value),
                            ordered.countDistinct(r.value),
                            ordered.rows(-3, 0).countDistinct(r.value),
                            ordered.filter(r.place.ne(0)).countDistinct(r.value));
                })))
                .containsExactlyInAnyOrder(
                        "0 3 1 1 0", "1 3 2 2 1", "2 3 2 2 1", "3 3 2 2 2", "4 3 2 2 2", "5 3 3 3 3");
    }

    @Test
    void rewritesKeepWhatAggregatesOfTwoArgumentsGive(@TempDir Path folder) {
        spark.conf().set("spark.sql.shuffle.partitions", 2);
        var readings = from(READING.parquet(Traffic.write(
                spark,
                folder.resolve("readings"),
                "SELECT id AS place, id % 7 / 4 AS value FROM range(0, 3000, 1, 2)")));
        Stepwise large = shop.assuming(FakeProfiles.scaled(10_000));
        // Each divides by zero in the rows of the other.
        Function<Long, IntOpt<PerRow>> ofHalf = half -> readings.where(
                        r -> r.place.gt(1499).eq(half == 1))
                .scalar(r -> ALL.maxBy(r.place.quotient(r.place.quotient(1500).minus(1 - half)), r.place));

        Results.sameRowsBy(
                "one scan for several aggregates",
                spark,
                large,
                from(ORDER).select(o -> row(ofHalf.apply(0L), ofHalf.apply(1L))));
        Results.sameRowsBy(
                "window as a join",
                spark,
                shop.assuming(FakeProfiles.uniform(3e7, 2)),
                readings.select(r -> row(
                        r.place,
                        partitionBy(r.place.gt(9)).minBy(r.place.gt(2), r.place),
                        partitionBy(r.place.gt(9)).covariance(r.place, r.value).round(6))));
    }

    @Test
    void aPivotsColumnsAreNamedAndReachedByValue() {
        var pivoted = from(ORDER)
                .aggregate(o -> pivot(
                        row(key(o.customerId)), o.status, List.of(Shop.Status.values()), rows -> rows.sum(o.total)));

        assertThat(shop.dataFrame(pivoted).columns()).containsExactly("first", "OPEN", "PAID");
        assertThat(Results.lines(
                        shop,
                        pivoted.select(
                                p -> row(p.keys.first, p.get(Shop.Status.PAID).orElse(0)))))
                .containsExactlyInAnyOrder("1 10.00", "2 5.25", "9 0.00");
    }

    @Test
    void aScalarSubqueryFailsOnlyForAKeyThatIsAskedForAndHasTwoRows() {
        Function<CustomerCols, DecOpt<PerRow>> total =
                c -> from(ORDER).where(o -> o.customerId.eq(c.id)).scalar(o -> o.total);
        var others = from(CUSTOMER).where(c -> c.id.ne(1)).select(c -> row(c.id, total.apply(c)));

        assertThat(Results.lines(shop, others)).containsExactlyInAnyOrder("2 5.25", "3 null");
        Results.assertAsUntuned(spark, shop, others);
        assertThatThrownBy(() -> shop.list(from(CUSTOMER).select(c -> row(total.apply(c)))))
                .isInstanceOf(QueryException.class)
                .hasMessageContainingAll("GroupsTest.java:", "more than one row");
    }

    @Test
    void aScalarSubqueryIsAnOperandOfAnyKindOfNumber() {
        var orders = from(ORDER);
        assertThat(Results.lines(
                        shop,
                        orders.where(o -> o.id.gt(o.total
                                        .div(orders.scalar(p -> ALL.count()))
                                        .plus(orders.scalar(p -> ALL.min(p.customerId)))
                                        .times(2)))
                                .select(o -> row(
                                        o.id,
                                        o.id.minus(orders.scalar(p -> ALL.avg(p.id))),
                                        o.note.orElse(orders.scalar(p -> ALL.max(p.note)))))))
                .containsExactlyInAnyOrder("10 -1.5 gift", "12 0.5 stray", "13 1.5 stray");
    }

    @Test
    void aCorrelatedScalarSubqueryOrdersAndJoins() {
        Function<CustomerCols, IntOpt<PerRow>> orders =
                c -> from(ORDER).where(o -> o.customerId.eq(c.id)).scalar(o -> ALL.count());

        assertThat(Results.lines(shop, from(CUSTOMER).orderBy(orders::apply).select(c -> row(c.id))))
                .containsExactly("3", "2", "1");
        assertThat(Results.lines(
                        shop,
                        from(CUSTOMER)
                                .join(ORDER)
                                .on((c, o) -> o.customerId
                                        .eq(c.id)
                                        .and(orders.apply(c).eq(1)))
                                .select((c, o) -> row(o.id))))
                .containsExactly("12");
        assertThatThrownBy(() -> shop.prepare(from(CUSTOMER).antiJoin(ORDER).on((c, o) -> o.id.eq(orders.apply(c)))))
                .hasMessageContaining("add it as a column");
    }

    @Test
    void aSubqueryBesideAggregatesMayReadTheKeys() {
        assertThat(Results.lines(
                        shop,
                        from(ORDER)
                                .aggregate(o -> row(
                                                key(o.customerId),
                                                perGroup(from(CUSTOMER)
                                                        .where(c -> c.id.eq(o.customerId))
                                                        .scalar(c -> c.name)))
                                        .having(perGroup(
                                                o.customerId.in(from(CUSTOMER).values(c -> c.id)))))))
                .containsExactlyInAnyOrder("1 Ash", "2 Birch");
    }
}
