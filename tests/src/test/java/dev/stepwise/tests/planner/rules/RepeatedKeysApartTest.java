package dev.stepwise.tests.planner.rules;

import static dev.stepwise.dsl.Dsl.from;
import static dev.stepwise.dsl.Dsl.partitionBy;
import static dev.stepwise.tests.planner.rules.Facts.EVEN;
import static dev.stepwise.tests.planner.rules.SaleTable.SALE;

import dev.stepwise.core.decision.Rewrite;
import dev.stepwise.core.planner.cluster.ImmutableEnvironment;
import dev.stepwise.dsl.table.Source;
import org.junit.jupiter.api.Test;

class RepeatedKeysApartTest extends OneRule {
    private static final Facts MILLIONS =
            EVEN.rows("sale", 2e7).distinct("sale.customer_id", 1e6).distinct("sale.coupon_id", 1e6);
    private static final String REPEATED = "reuse(materialize(aggregate(sale)))";

    RepeatedKeysApartTest() {
        super(Rewrite.Kind.REPEATED_KEYS_APART, Rewrite.Kind.COMPUTE_ONCE);
    }

    /** The cores wait while the repeated keys are broadcast, so with many that pays only for wide rows. */
    @Override
    ImmutableEnvironment cluster() {
        return super.cluster().withCores(2).withExecutors(1);
    }

    private static Source<?> latest() {
        return from(SALE).onePer(s -> partitionBy(s.id).orderBy(s.soldAt.desc()));
    }

    @Test
    void sortsOnlyTheRowsOfRepeatedKeys() {
        assertBecomes(
                "union(anti(sale, " + REPEATED + "), windowing(semi(sale, " + REPEATED + ")))", latest(), MILLIONS);
    }

    @Test
    void groupsOnlyTheRowsThatMayBeDuplicates() {
        assertBecomes(
                "union(anti(sale, " + REPEATED + "), aggregate(semi(sale, " + REPEATED + ")))",
                from(SALE).distinct(),
                MILLIONS);
    }

    @Test
    void leavesKeysThatMostlyRepeat() {
        assertStays(latest(), MILLIONS.distinct("sale.id", 1e6));
    }

    @Test
    void leavesATableThatCannotBeReadTwice() {
        assertStays(latest(), MILLIONS.differingBetweenReads());
    }

    @Test
    void leavesAWindowThatDoesMoreThanRank() {
        assertStays(from(SALE).add("total", s -> partitionBy(s.id).sum(s.cents)), MILLIONS);
    }
}
