package dev.stepwise.tests.query;

import static dev.stepwise.dsl.Dsl.ALL;
import static dev.stepwise.dsl.Dsl.count;
import static dev.stepwise.dsl.Dsl.from;
import static dev.stepwise.dsl.Dsl.key;
import static dev.stepwise.dsl.Dsl.max;
import static dev.stepwise.dsl.Dsl.maxBy;
import static dev.stepwise.dsl.Dsl.min;
import static dev.stepwise.dsl.Dsl.partitionBy;
import static dev.stepwise.dsl.Dsl.row;
import static dev.stepwise.dsl.Dsl.sum;
import static dev.stepwise.tests.query.BoughtTable.BOUGHT;
import static dev.stepwise.tests.query.ExtraTable.EXTRA;
import static dev.stepwise.tests.query.ReturnedTable.RETURNED;
import static dev.stepwise.tests.query.WideTable.WIDE;
import static dev.stepwise.tests.support.CustomerTable.CUSTOMER;
import static dev.stepwise.tests.support.ItemTable.ITEM;
import static dev.stepwise.tests.support.OrderTable.ORDER;
import static dev.stepwise.tests.support.SpendTable.SPEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stepwise.annotations.Columns;
import dev.stepwise.annotations.SharedColumns;
import dev.stepwise.annotations.Table;
import dev.stepwise.core.QueryException;
import dev.stepwise.core.plan.Copies;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.dsl.expr.IntOpt;
import dev.stepwise.dsl.internal.Internals;
import dev.stepwise.dsl.phase.PerRow;
import dev.stepwise.dsl.query.Query;
import dev.stepwise.dsl.table.Sink;
import dev.stepwise.dsl.table.Source;
import dev.stepwise.testkit.LocalSpark;
import dev.stepwise.tests.support.Results;
import dev.stepwise.tests.support.Shop;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Rows that need little or no declaration. */
@ExtendWith(LocalSpark.class)
class RowsTest {
    @Columns
    enum Extra {
        GROSS_TOTAL,
        RANK
    }

    @Columns
    enum Wide {
        customer,
        orders,
        total,
        first,
        last,
        notes,
        largest
    }

    @SharedColumns
    interface Traded {
        long customerId();

        @Nullable
        Long pieces();
    }

    @Table
    record Bought(String shop, Long pieces, long customerId) implements Traded {}

    @Table
    record Returned(long customerId, @Nullable Long pieces) implements Traded {}

    private final SparkSession spark;
    private final Stepwise shop;

    RowsTest(SparkSession spark) {
        this.spark = spark;
        this.shop = Shop.on(spark);
    }

    @Test
    void addedColumnsAreReachedByNameAndWrittenFlat(@TempDir Path folder) {
        var query = from(ORDER)
                .add(o -> EXTRA.row(
                        o.total.times(2),
                        partitionBy(o.customerId).orderBy(o.day).rank()))
                .add("is first", (o, extra) -> extra.rank.eq(1))
                .where((o, extra, isFirst) -> isFirst.and(o.id.lt(13)))
                .orderBy((o, extra, isFirst) -> extra.grossTotal);
        String path = folder.resolve("out").toString();
        shop.write(query, Sink.parquet(path), w -> w.partitionBy(r -> r.first.customerId));

        assertThat(Results.lines(shop, query))
                .containsExactly(
                        "12 2 null 5.25 2026-03-02 PAID 10.50 1 true", "10 1 gift 10.00 2026-03-01 PAID 20.00 1 true");
        assertThat(spark.read().parquet(path).columns())
                .containsExactly(
                        "id", "note", "total", "day", "status", "gross_total", "rank", "is first", "customer_id");
    }

    @Test
    void aResultCannotHaveOneNameTwiceButASourceCan() {
        var joined = from(CUSTOMER).leftJoin(ORDER).on((c, o) -> o.customerId.eq(c.id));

        assertThatThrownBy(() -> shop.dataFrame(joined))
                .isInstanceOf(QueryException.class)
                .hasMessageContainingAll("RowsTest.java:", "more than one column named 'id'");
        assertThat(Results.lines(shop, from(joined).select(j -> row(j.first.id, j.second.id.orElse(0)))))
                .containsExactlyInAnyOrder("1 10", "1 11", "2 12", "3 0");
    }

    @Test
    void aNamedRowIsWideAndNullableAfterAnOuterJoin() {
        var perCustomer = from(ORDER)
                .aggregate(o -> WIDE.row(
                        key(o.customerId),
                        count(),
                        sum(o.total),
                        min(o.day),
                        max(o.day),
                        count(o.note),
                        maxBy(o.id, o.total)));
        var joined = from(CUSTOMER).leftJoin(perCustomer).on((c, w) -> w.customer.eq(c.id));

        assertThat(Results.lines(
                        shop,
                        joined.select((c, w) -> w).where(w -> w.orders.orElse(0).ne(1))))
                .containsExactlyInAnyOrder(
                        "1 2 40.50 2026-03-01 2026-03-02 1 11", "null null null null null null null");
    }

    @Test
    void wholeRecordsNestInARowWithoutAClass() {
        var nested = from(CUSTOMER)
                .leftJoin(ORDER)
                .on((c, o) -> o.customerId.eq(c.id).and(o.id.eq(12)))
                .select((c, o) -> row(c, o));

        assertThat(Results.lines(shop, nested.select(r -> row(r.first.name, r.second.isPresent(), r.second.total))))
                .containsExactlyInAnyOrder("Ash false null", "Birch true 5.25", "Cedar false null");
    }

    @Test
    void aJoinThatIsASourceIsOrderedTogetherWithTheJoinsAbove() {
        var inner = from(ITEM).join(ORDER).on((i, o) -> i.orderId.eq(o.id));
        var outer = from(inner)
                .join(CUSTOMER)
                .on((j, c) -> j.second.customerId.eq(c.id))
                .select((j, c) -> row(c.name, j.first.quantity));
        var flat = inner.join(CUSTOMER)
                .on((i, o, c) -> o.customerId.eq(c.id))
                .select((i, o, c) -> row(c.name, i.quantity));
        Function<Source<?>, List<String>> steps =
                query -> Plans.steps(Copies.inlined(Internals.originOf(query).plan())).stream()
                        .map(step -> step.label().name())
                        .toList();

        assertThat(steps.apply(outer)).isEqualTo(steps.apply(flat));
        assertThat(Results.lines(shop, outer)).containsExactlyInAnyOrder("Ash 2", "Ash 1");
    }

    private static IntOpt<PerRow> doubled(TradedCols row) {
        return row.pieces.times(2);
    }

    private static <C extends TradedCols> Query<C> large(Source<C> rows) {
        return from(rows).where(row -> doubled(row).gt(2));
    }

    @Test
    void tablesWithTheSameColumnsShareAMethod() {
        var bought = large(BOUGHT.list(List.of(new Bought("a", 1L, 7), new Bought("b", 2L, 8))));
        var returned = large(RETURNED.list(List.of(new Returned(8, 3L), new Returned(9, null))));

        assertThat(shop.list(bought.select(b -> SPEND.name(b.shop).total(b.pieces.toDec()))))
                .containsExactly(new Shop.Spend("b", new BigDecimal(2)));
        assertThat(shop.list(returned)).containsExactly(new Returned(8, 3L));
    }

    @Test
    void buildersTakePlainValuesInEveryPlace() {
        assertThat(shop.list(from(ORDER)
                        .total(o -> SPEND.name("all").total(ALL.sum(o.total).orElse(0)))))
                .containsExactly(new Shop.Spend("all", new BigDecimal("46.75")));
        assertThat(shop.list(from(CUSTOMER)
                        .limit(1)
                        .select(c -> CUSTOMER.id(5).name("x").city(c.city).referrerId(7))))
                .containsExactly(new Shop.Customer(5, "x", "Oslo", 7L));
    }
}
