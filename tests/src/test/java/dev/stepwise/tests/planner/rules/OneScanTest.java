package dev.stepwise.tests.planner.rules;

import static dev.stepwise.dsl.Dsl.*;
import static dev.stepwise.dsl.Dsl.key;
import static dev.stepwise.dsl.Dsl.max;
import static dev.stepwise.dsl.Dsl.sum;
import static dev.stepwise.tests.planner.rules.CustomerTable.CUSTOMER;
import static dev.stepwise.tests.planner.rules.Facts.EVEN;
import static dev.stepwise.tests.planner.rules.SaleTable.SALE;

import dev.stepwise.core.decision.Rewrite;
import dev.stepwise.dsl.table.Source;
import org.junit.jupiter.api.Test;

class OneScanTest extends OneRule {
    OneScanTest() {
        super(Rewrite.Kind.ONE_SCAN);
    }

    private static Source<?> twoTotals() {
        return from(SALE)
                .where(s -> s.channel.eq(1))
                .total(s -> row(ALL.sum(s.cents)))
                .crossJoin(from(SALE).where(s -> s.channel.eq(2)).total(s -> row(ALL.max(s.cents))))
                .select((a, b) -> row(a.first, b.first));
    }

    @Test
    void mergesTotalsOfOneTable() {
        assertBecomes("aggregate(sale)", twoTotals(), EVEN.filtersKeep(0.2));
    }

    @Test
    void looksMergedAggregatesUpByOneJoin() {
        var paid = from(SALE).where(s -> s.channel.eq(1)).aggregate(s -> row(key(s.customerId), sum(s.cents)));
        var last = from(SALE).where(s -> s.channel.eq(2)).aggregate(s -> row(key(s.customerId), max(s.soldAt)));

        assertBecomes(
                "left(customer, aggregate(sale))",
                from(CUSTOMER)
                        .leftJoin(paid)
                        .on((c, p) -> c.id.eq(p.first))
                        .leftJoin(last)
                        .on((c, p, l) -> c.id.eq(l.first))
                        .select((c, p, l) -> row(c.name, p.second, l.second)),
                EVEN.filtersKeep(0.2));
    }

    @Test
    void leavesATableThatMayDifferBetweenReads() {
        assertStays(twoTotals(), EVEN.filtersKeep(0.2).differingBetweenReads());
    }

    @Test
    void leavesTotalsOfDifferentTables() {
        assertStays(
                from(SALE)
                        .total(s -> row(ALL.max(s.id)))
                        .crossJoin(from(CUSTOMER).total(c -> row(ALL.max(c.id))))
                        .select((a, b) -> row(a.first, b.first)),
                EVEN);
    }
}
