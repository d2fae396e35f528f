package dev.stepwise.samples.tpcds;

import static dev.stepwise.dsl.Dsl.by;
import static dev.stepwise.dsl.Dsl.from;
import static dev.stepwise.dsl.Dsl.partitionBy;
import static dev.stepwise.dsl.Dsl.rollup;
import static dev.stepwise.dsl.Dsl.sum;
import static dev.stepwise.samples.tpcds.DateDimTable.DATE_DIM;
import static dev.stepwise.samples.tpcds.ItemTable.ITEM;
import static dev.stepwise.samples.tpcds.LevelTable.LEVEL;
import static dev.stepwise.samples.tpcds.StoreSaleTable.STORE_SALE;
import static dev.stepwise.samples.tpcds.StoreTable.STORE;

import dev.stepwise.annotations.Columns;
import dev.stepwise.dsl.table.Source;

/** TPC-DS q67: the best sellers of each category, at every level of a rollup of eight keys. */
final class Q67 {
    private Q67() {}

    @Columns
    enum Level {
        category,
        kind,
        brand,
        product,
        year,
        quarter,
        month,
        store,
        sales
    }

    static Source<?> query() {
        return from(STORE_SALE)
                .join(DATE_DIM)
                .on((s, d) -> s.soldDate.eq(d.id).and(d.monthSeq.between(1200, 1211)))
                .join(STORE)
                .onFirst((s, t) -> s.store.eq(t.id))
                .join(ITEM)
                .onFirst((s, i) -> s.item.eq(i.id))
                .aggregate((s, d, t, i) -> LEVEL.row(
                        rollup(i.category),
                        rollup(i.kind),
                        rollup(i.brand),
                        rollup(i.product),
                        rollup(d.year),
                        rollup(d.quarter),
                        rollup(d.month),
                        rollup(t.code),
                        sum(s.price.times(s.quantity).orElse(0))))
                .add(
                        "rank",
                        l -> partitionBy(l.category).orderBy(l.sales.desc()).rank())
                .where((l, rank) -> rank.le(100))
                .orderBy((l, rank) -> by(l))
                .limit(100);
    }
}
