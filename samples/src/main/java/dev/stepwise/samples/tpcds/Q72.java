package dev.stepwise.samples.tpcds;

import static dev.stepwise.dsl.Dsl.by;
import static dev.stepwise.dsl.Dsl.count;
import static dev.stepwise.dsl.Dsl.from;
import static dev.stepwise.dsl.Dsl.key;
import static dev.stepwise.samples.tpcds.CatalogRefundTable.CATALOG_REFUND;
import static dev.stepwise.samples.tpcds.CatalogSaleTable.CATALOG_SALE;
import static dev.stepwise.samples.tpcds.DateDimTable.DATE_DIM;
import static dev.stepwise.samples.tpcds.HouseholdTable.HOUSEHOLD;
import static dev.stepwise.samples.tpcds.InventoryTable.INVENTORY;
import static dev.stepwise.samples.tpcds.ItemTable.ITEM;
import static dev.stepwise.samples.tpcds.PersonTable.PERSON;
import static dev.stepwise.samples.tpcds.PromotionTable.PROMOTION;
import static dev.stepwise.samples.tpcds.ShortageTable.SHORTAGE;
import static dev.stepwise.samples.tpcds.WarehouseTable.WAREHOUSE;

import dev.stepwise.annotations.Columns;
import dev.stepwise.dsl.table.Source;

/** TPC-DS q72: late catalog sales of items that were short in a warehouse, over eleven tables. The SQL's two conditional counts count every row. */
final class Q72 {
    private Q72() {}

    @Columns
    enum Shortage {
        item,
        warehouse,
        week,
        noPromo,
        promo,
        total
    }

    static Source<?> query() {
        return from(CATALOG_SALE)
                .join(INVENTORY)
                .on((s, n) -> s.item.eq(n.item).and(n.onHand.lt(s.quantity)))
                .join(WAREHOUSE)
                .on((s, n, w) -> w.id.eq(n.warehouse))
                .join(ITEM)
                .onFirst((s, i) -> i.id.eq(s.item))
                .join(PERSON)
                .onFirst((s, c) -> s.person.eq(c.id).and(c.maritalStatus.eq("D")))
                .join(HOUSEHOLD)
                .onFirst((s, h) -> s.household.eq(h.id).and(h.buyPotential.eq(">10000")))
                .join(DATE_DIM)
                .onFirst((s, d) -> s.soldDate.eq(d.id).and(d.year.eq(1999)))
                .join(DATE_DIM)
                .on((s, n, w, i, c, h, d, e) -> n.date.eq(e.id).and(d.week.eq(e.week)))
                .join(DATE_DIM)
                .on((s, n, w, i, c, h, d, e, f) -> s.shipDate.eq(f.id).and(f.day.gt(d.day.plusDays(5))))
                .leftJoin(PROMOTION)
                .onFirst((s, p) -> s.promotion.eq(p.id))
                .leftJoin(CATALOG_REFUND)
                .onFirst((s, r) -> r.item.eq(s.item).and(r.order.eq(s.order)))
                .aggregate((s, n, w, i, c, h, d, e, f, p, r) ->
                        SHORTAGE.row(key(i.description), key(w.name), key(d.week), count(), count(), count()))
                .orderBy(s -> by(s.total.desc(), s.item, s.warehouse, s.week))
                .limit(100);
    }
}
