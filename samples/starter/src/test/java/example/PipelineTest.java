package example;

import static dev.stepwise.testkit.StepwiseAssertions.assertRows;
import static dev.stepwise.testkit.StepwiseAssertions.assertStep;
import static example.CustomerTable.CUSTOMER;
import static example.PurchaseTable.PURCHASE;

import dev.stepwise.dsl.Stepwise;
import dev.stepwise.testkit.LocalSpark;
import dev.stepwise.testkit.Pretend;
import example.Pipeline.Customer;
import example.Pipeline.Purchase;
import example.Pipeline.Spend;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(LocalSpark.class)
class PipelineTest {
    @Test
    void sumsByCityAndWouldBroadcastTheCustomers(Stepwise stepwise) {
        Stepwise shop = stepwise.with(
                PURCHASE.list(List.of(new Purchase(1, 250), new Purchase(1, 100), new Purchase(2, 70))),
                CUSTOMER.list(List.of(new Customer(1, "Oslo"), new Customer(2, "Lima"))));

        assertRows(List.of(new Spend("Oslo", 350), new Spend("Lima", 70)), shop.list(Pipeline.spendByCity()));

        Stepwise large = shop.assuming(Pretend.rows(PURCHASE, 5_000_000_000L).hotKey(p -> p.customerId, 0.3));
        assertStep(large.explain(Pipeline.spendByCity()), "customer").isBroadcast();
    }
}
