package example;

import static dev.stepwise.dsl.Dsl.*;
import static example.CustomerTable.CUSTOMER;
import static example.PurchaseTable.PURCHASE;
import static example.SpendTable.SPEND;

import dev.stepwise.annotations.Result;
import dev.stepwise.annotations.Table;
import dev.stepwise.dsl.query.Query;

/** What the customers of each city spend. The tables are bound to data where the query is run. */
final class Pipeline {
    @Table
    record Purchase(long customerId, long cents) {}

    @Table
    record Customer(long id, String city) {}

    @Result
    record Spend(String city, long cents) {}

    private Pipeline() {}

    static Query<SpendCols> spendByCity() {
        return from(PURCHASE)
                .join(CUSTOMER).on((p, c) -> p.customerId.eq(c.id)).named("customers")
                .aggregate((p, c) -> SPEND.city(key(c.city)).cents(sum(p.cents))).named("cities")
                .orderBy(s -> s.city);
    }
}
