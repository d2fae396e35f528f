package dev.stepwise.samples.tpcds;

import static dev.stepwise.dsl.Dsl.by;
import static dev.stepwise.dsl.Dsl.from;
import static dev.stepwise.dsl.Dsl.key;
import static dev.stepwise.dsl.Dsl.sum;
import static dev.stepwise.samples.tpcds.CatalogRefundTable.CATALOG_REFUND;
import static dev.stepwise.samples.tpcds.CatalogSaleTable.CATALOG_SALE;
import static dev.stepwise.samples.tpcds.DateDimTable.DATE_DIM;
import static dev.stepwise.samples.tpcds.KeptTable.KEPT;
import static dev.stepwise.samples.tpcds.LoyaltyTable.LOYALTY;
import static dev.stepwise.samples.tpcds.StoreRefundTable.STORE_REFUND;
import static dev.stepwise.samples.tpcds.StoreSaleTable.STORE_SALE;
import static dev.stepwise.samples.tpcds.WebRefundTable.WEB_REFUND;
import static dev.stepwise.samples.tpcds.WebSaleTable.WEB_SALE;

import dev.stepwise.annotations.Columns;
import dev.stepwise.annotations.Result;
import dev.stepwise.dsl.expr.BoolOpt;
import dev.stepwise.dsl.phase.PerRow;
import dev.stepwise.dsl.query.Query;
import dev.stepwise.dsl.table.Source;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** TPC-DS q78: what customers kept from stores, beside the other two channels. One method serves the tables of all three. */
final class Q78 {
    private Q78() {}

    @Result
    record Kept(
            @Nullable Long year,
            long item,
            @Nullable Long customer,
            @Nullable Long quantity,
            @Nullable BigDecimal cost,
            @Nullable BigDecimal price) {}

    @Columns
    enum Loyalty {
        ratio,
        quantity,
        cost,
        price,
        otherQuantity,
        otherCost,
        otherPrice
    }

    static Source<?> query() {
        return kept(STORE_SALE, STORE_REFUND)
                .leftJoin(kept(WEB_SALE, WEB_REFUND))
                .on(Q78::same)
                .leftJoin(kept(CATALOG_SALE, CATALOG_REFUND))
                .onFirst(Q78::same)
                .where((s, w, c) -> w.quantity.gt(0).and(c.quantity.gt(0)).and(s.year.eq(2000)))
                .select((s, w, c) -> LOYALTY.row(
                        s.quantity.div(w.quantity.plus(c.quantity).orElse(1)).round(2),
                        s.quantity,
                        s.cost,
                        s.price,
                        w.quantity.orElse(0).plus(c.quantity.orElse(0)),
                        w.cost.orElse(0).plus(c.cost.orElse(0)),
                        w.price.orElse(0).plus(c.price.orElse(0))))
                .orderBy(l -> by(
                        l.ratio,
                        l.quantity.desc(),
                        l.cost.desc(),
                        l.price.desc(),
                        l.otherQuantity,
                        l.otherCost,
                        l.otherPrice))
                .limit(100);
    }

    private static Query<KeptCols> kept(Source<? extends SaleCols> sales, Source<? extends RefundCols> refunds) {
        return from(sales)
                .antiJoin(refunds)
                .on((s, r) -> s.order.eq(r.order).and(s.item.eq(r.item)))
                .join(DATE_DIM)
                .on((s, d) -> s.soldDate.eq(d.id))
                .aggregate((s, d) -> KEPT.year(key(d.year))
                        .item(key(s.item))
                        .customer(key(s.customer))
                        .quantity(sum(s.quantity))
                        .cost(sum(s.cost))
                        .price(sum(s.price)));
    }

    private static BoolOpt<PerRow> same(KeptCols a, KeptCols b) {
        return a.year.eq(b.year).and(a.item.eq(b.item)).and(a.customer.eq(b.customer));
    }
}
