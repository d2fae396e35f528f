package dev.stepwise.samples.tpcds;

import static dev.stepwise.dsl.Dsl.by;
import static dev.stepwise.dsl.Dsl.from;
import static dev.stepwise.dsl.Dsl.key;
import static dev.stepwise.dsl.Dsl.partitionBy;
import static dev.stepwise.dsl.Dsl.partitionGroupsBy;
import static dev.stepwise.dsl.Dsl.sum;
import static dev.stepwise.samples.tpcds.DateDimTable.DATE_DIM;
import static dev.stepwise.samples.tpcds.ItemTable.ITEM;
import static dev.stepwise.samples.tpcds.MonthlyTable.MONTHLY;
import static dev.stepwise.samples.tpcds.NearTable.NEAR;
import static dev.stepwise.samples.tpcds.StoreSaleTable.STORE_SALE;
import static dev.stepwise.samples.tpcds.StoreTable.STORE;

import dev.stepwise.annotations.Columns;
import dev.stepwise.dsl.table.Source;

/** TPC-DS q47: the months whose sales stray from their year's mean, beside the months before and after. The SQL finds those by joining each month to its neighbours, which
 * drops the months that have a null key or lack a neighbour. */
final class Q47 {
    private Q47() {}

    @Columns
    enum Monthly {
        category,
        brand,
        store,
        company,
        year,
        month,
        mean,
        sales
    }

    @Columns
    enum Near {
        before,
        after
    }

    static Source<?> query() {
        return from(STORE_SALE)
                .join(ITEM)
                .on((s, i) -> s.item.eq(i.id).and(i.category.isNotNull()).and(i.brand.isNotNull()))
                .join(STORE)
                .onFirst((s, t) -> s.store.eq(t.id).and(t.name.isNotNull()).and(t.company.isNotNull()))
                .join(DATE_DIM)
                .onFirst((s, d) -> s.soldDate.eq(d.id))
                .where((s, i, t, d) -> d.year.eq(1999)
                        .or(d.year.eq(1998).and(d.month.eq(12)))
                        .or(d.year.eq(2000).and(d.month.eq(1))))
                .aggregate((s, i, t, d) -> MONTHLY.row(
                        key(i.category),
                        key(i.brand),
                        key(t.name),
                        key(t.company),
                        key(d.year),
                        key(d.month),
                        partitionGroupsBy(key(i.category), key(i.brand), key(t.name), key(t.company), key(d.year))
                                .avg(sum(s.price)),
                        sum(s.price)))
                .add(m -> {
                    var w = partitionBy(m.category, m.brand, m.store, m.company).orderBy(by(m.year, m.month));
                    return NEAR.row(w.lag(m.sales), w.lead(m.sales));
                })
                .qualify((m, n) -> partitionBy(m.category, m.brand, m.store, m.company)
                        .orderBy(by(m.year, m.month))
                        .rows(-1, 1)
                        .count()
                        .eq(3))
                .where((m, n) -> m.year.eq(1999)
                        .and(m.mean.gt(0))
                        .and(m.sales.minus(m.mean).abs().div(m.mean.nullIf(0)).gt(0.1)))
                .orderBy((m, n) -> by(m.sales.minus(m.mean), m.store))
                .limit(100);
    }
}
