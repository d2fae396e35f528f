package dev.stepwise.tests.testkit;

import static dev.stepwise.dsl.Dsl.*;
import static dev.stepwise.testkit.StepwiseAssertions.*;
import static dev.stepwise.tests.support.CustomerTable.CUSTOMER;
import static dev.stepwise.tests.support.OrderTable.ORDER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stepwise.core.explain.Explanation;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.dsl.table.Source;
import dev.stepwise.testkit.LocalSpark;
import dev.stepwise.testkit.Pretend;
import dev.stepwise.tests.support.Shop;
import dev.stepwise.tests.support.Shop.Spend;
import java.math.BigDecimal;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(LocalSpark.class)
class TestkitTest {
    private static Spend spend(String name, String total) {
        return new Spend(name, new BigDecimal(total));
    }

    private static Source<?> withCustomers() {
        return from(ORDER)
                .join(CUSTOMER)
                .on((o, c) -> o.customerId.eq(c.id))
                .named("buyers")
                .select((o, c) -> row(o.total, c.name));
    }

    @Test
    void rowsAreEqualWhateverTheirOrderOrTheirNumbersClass() {
        assertRows(
                List.of(spend("Ash", "40.5"), spend("Birch", "10")),
                List.of(spend("Birch", "10.00"), spend("Ash", "40.50")));
        assertRows(List.of(List.of("a", 1, Double.NaN)), List.of(List.of("a", 1L, Double.NaN)));

        assertThatThrownBy(() -> assertRowsInOrder(List.of(1, 2), List.of(2, 1)))
                .hasMessageContaining("row 1 is 2 instead of 1");
        assertThatThrownBy(() -> assertRows(List.of(1, 1), List.of(1))).hasMessageContaining("1 missing");
    }

    @Test
    void aDifferenceNamesTheField() {
        assertThatThrownBy(() -> assertRows(
                        List.of(spend("Ash", "40.50"), spend("Birch", "5.25")),
                        List.of(spend("Cedar", "1"), spend("Ash", "40.00"))))
                .isInstanceOf(AssertionError.class)
                .hasMessage("""
                        The rows differ: 2 missing and 2 unexpected, of 2 expected.
                          missing     Spend[name=Ash, total=40.50]
                          found       Spend[name=Ash, total=40.00]   <- total is 40, not 40.5
                          missing     Spend[name=Birch, total=5.25]
                          unexpected  Spend[name=Cedar, total=1]""");
    }

    @Test
    void decisionsCanBeAssertedUnderAPretendedProfile(SparkSession spark) {
        Stepwise manyOrders =
                Shop.on(spark).assuming(Pretend.rows(ORDER, 5_000_000_000L).hotKey(o -> o.customerId, 0.4));
        Explanation small = manyOrders.explain(withCustomers());
        assertStep(small, "buyers").isBroadcast();
        assertStep(small, "customer").isBroadcast();
        assertStep(small, "orders").isNotBroadcast();
        assertThatThrownBy(() -> assertStep(small, "orders").isBroadcast())
                .hasMessageContainingAll("'read orders' to be broadcast", "5bn rows");
        assertThatThrownBy(() -> assertStep(small, "buyers").handlesSkew()).isInstanceOf(AssertionError.class);

        Stepwise manyOfBoth = manyOrders.assuming(Pretend.rows(CUSTOMER, 500_000_000));
        assertStep(manyOfBoth.withoutRewrites().explain(withCustomers()), "buyers")
                .isNotBroadcast()
                .handlesSkew()
                .hasPartitionsBetween(1000, 100_000);
        assertStep(manyOfBoth.explain(withCustomers()), "buyers").handlesSkew();
        assertThat(manyOfBoth.explain(withCustomers()).toString()).contains("500M rows", "5bn rows");
    }
}
