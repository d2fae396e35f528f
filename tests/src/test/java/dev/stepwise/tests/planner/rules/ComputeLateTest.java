package dev.stepwise.tests.planner.rules;

import static dev.stepwise.dsl.Dsl.from;
import static dev.stepwise.dsl.Dsl.row;
import static dev.stepwise.tests.planner.rules.CustomerTable.CUSTOMER;
import static dev.stepwise.tests.planner.rules.Facts.EVEN;
import static dev.stepwise.tests.planner.rules.SaleTable.SALE;
import static dev.stepwise.tests.planner.rules.StoreTable.STORE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stepwise.core.decision.Rewrite;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.dsl.table.Source;
import org.junit.jupiter.api.Test;

class ComputeLateTest extends OneRule {
    ComputeLateTest() {
        super(Rewrite.Kind.COMPUTE_LATE);
    }

    @Test
    void parsesOnlyTheRowsThatMatch() {
        Source<?> query = from(SALE)
                .select(s -> row(s.storeId, s.note.toInt()))
                .join(STORE)
                .on((s, t) -> s.first.eq(t.id))
                .select((s, t) -> row(s.second, t.city));

        assertBecomes("inner(sale, store)", query, EVEN);
        assertThat(Plans.steps(planned(query, EVEN)))
                .filteredOn(Join.class::isInstance)
                .allMatch(join -> join.label().isOpen());
        assertThat(Plans.steps(unchanged(query, EVEN)))
                .filteredOn(Join.class::isInstance)
                .noneMatch(join -> join.label().isOpen());
    }

    @Test
    void leavesAColumnThatTheJoinReads() {
        assertStays(
                from(SALE)
                        .select(s -> row(s.id, s.note.toInt()))
                        .join(STORE)
                        .on((s, t) -> s.second.eq(t.id))
                        .select((s, t) -> row(s.first, t.city)),
                EVEN);
    }

    @Test
    void leavesASideThatTheJoinPads() {
        assertStays(
                from(STORE)
                        .leftJoin(from(SALE).select(s -> row(s.storeId, s.note.toInt())))
                        .on((t, s) -> s.first.eq(t.id))
                        .select((t, s) -> row(s.second, t.city)),
                EVEN);
    }

    @Test
    void leavesASideWhoseRowsTheJoinRepeats() {
        assertStays(
                from(SALE)
                        .join(from(CUSTOMER).select(c -> row(c.id, c.name.matches("a+b"))))
                        .on((s, c) -> s.customerId.eq(c.first))
                        .select((s, c) -> row(s.id, c.second)),
                EVEN);
    }
}
