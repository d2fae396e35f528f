package dev.stepwise.tests.planner.rules;

import static dev.stepwise.dsl.Dsl.from;
import static dev.stepwise.dsl.Dsl.partitionBy;
import static dev.stepwise.dsl.Dsl.row;
import static dev.stepwise.tests.planner.rules.Facts.EVEN;
import static dev.stepwise.tests.planner.rules.SaleTable.SALE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stepwise.core.decision.Rewrite;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.Windowing;
import dev.stepwise.dsl.table.Source;
import java.util.List;
import org.junit.jupiter.api.Test;

class OrderWindowsTest extends OneRule {
    OrderWindowsTest() {
        super(Rewrite.Kind.ORDER_WINDOWS);
    }

    private static Source<?> threeWindows() {
        return from(SALE)
                .select(s -> row(
                        partitionBy(s.customerId, s.channel).count(),
                        partitionBy(s.couponId).count(),
                        partitionBy(s.customerId).count()));
    }

    private static List<Integer> keys(Step plan) {
        return Plans.steps(plan).stream()
                .filter(Windowing.class::isInstance)
                .map(window -> ((Windowing) window).partition().size())
                .toList();
    }

    @Test
    void runsAWindowByMoreKeysAfterTheOneByFewer() {
        assertBecomes("windowing(windowing(windowing(sale)))", threeWindows(), EVEN);
        assertThat(keys(unchanged(threeWindows(), EVEN))).containsExactly(2, 1, 1);
        assertThat(keys(planned(threeWindows(), EVEN))).containsExactly(1, 1, 2);
    }

    @Test
    void leavesAKeyThatWouldHoldUpTheCores() {
        assertStays(threeWindows(), EVEN.hot("sale.customer_id", 0.3));
    }

    @Test
    void leavesAWindowAfterTheOneThatItReads() {
        assertStays(
                from(SALE)
                        .add("n", s -> partitionBy(s.customerId, s.channel).count())
                        .select((s, n) -> row(partitionBy(s.customerId).max(n))),
                EVEN);
    }
}
