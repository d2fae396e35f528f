package dev.stepwise.tests.planner.rules;

import static dev.stepwise.dsl.Dsl.count;
import static dev.stepwise.dsl.Dsl.from;
import static dev.stepwise.dsl.Dsl.key;
import static dev.stepwise.dsl.Dsl.row;
import static dev.stepwise.dsl.Dsl.sum;
import static dev.stepwise.tests.planner.rules.CustomerTable.CUSTOMER;
import static dev.stepwise.tests.planner.rules.Facts.EVEN;
import static dev.stepwise.tests.planner.rules.SaleTable.SALE;

import dev.stepwise.core.decision.Rewrite;
import dev.stepwise.dsl.table.Source;
import org.junit.jupiter.api.Test;

class OnePassTest extends OneRule {
    OnePassTest() {
        super(Rewrite.Kind.ONE_PASS);
    }

    private static Source<?> twoChannels(boolean sameKey) {
        var joined = from(SALE).join(CUSTOMER).on((s, c) -> s.customerId.eq(c.id));
        var other = from(SALE).join(CUSTOMER).on((s, c) -> sameKey ? s.customerId.eq(c.id) : s.storeId.eq(c.storeId));
        return joined.where((s, c) -> s.channel.eq(1))
                .select((s, c) -> row(s.id, c.name))
                .unionAll(other.where((s, c) -> s.channel.eq(2)).select((s, c) -> row(s.cents, c.name)));
    }

    @Test
    void joinsOnceForAllFilters() {
        assertBecomes("explode(inner(sale, customer))", twoChannels(true), EVEN.filtersKeep(0.2));
    }

    @Test
    void totalsByEachKeyInOnePass() {
        var rows = from(SALE).join(CUSTOMER).on((s, c) -> s.customerId.eq(c.id));

        assertBecomes(
                "explode(aggregate(inner(sale, customer)))",
                rows.aggregate((s, c) -> row(key(s.channel), sum(s.cents)))
                        .unionAll(rows.aggregate((s, c) -> row(key(c.storeId), sum(s.cents)))),
                EVEN);
    }

    @Test
    void leavesDifferentJoins() {
        assertStays(twoChannels(false), EVEN.filtersKeep(0.2));
    }

    @Test
    void leavesASumThatOnlyOneBranchAsksFor() {
        var rows = from(SALE).join(CUSTOMER).on((s, c) -> s.customerId.eq(c.id));

        assertStays(
                rows.aggregate((s, c) -> row(key(s.channel), count()))
                        .unionAll(rows.aggregate((s, c) -> row(key(c.storeId), sum(s.cents)))),
                EVEN);
    }

    @Test
    void leavesTablesThatMayDifferBetweenReads() {
        assertStays(twoChannels(true), EVEN.filtersKeep(0.2).differingBetweenReads());
    }
}
