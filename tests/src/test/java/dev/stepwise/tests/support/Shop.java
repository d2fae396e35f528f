package dev.stepwise.tests.support;

import dev.stepwise.annotations.Digits;
import dev.stepwise.annotations.Result;
import dev.stepwise.annotations.Table;
import dev.stepwise.dsl.Stepwise;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Small tables with every awkward row: a customer without orders, an order without a customer, nulls. */
public final class Shop {
    public enum Status {
        OPEN,
        PAID
    }

    @Table
    public record Customer(
            long id,
            String name,
            @Nullable String city,
            @Nullable Long referrerId) {}

    @Table(name = "orders")
    public record Order(
            long id,
            long customerId,
            @Nullable String note,
            @Digits(precision = 12, scale = 2) BigDecimal total,
            LocalDate day,
            Status status) {}

    @Table
    public record Item(
            long orderId,
            int quantity,
            @Digits(precision = 12, scale = 2) BigDecimal price) {}

    @Result
    public record Spend(String name, BigDecimal total) {}

    public static final List<Customer> CUSTOMERS = List.of(
            new Customer(1, "Ash", "Oslo", null),
            new Customer(2, "Birch", null, 1L),
            new Customer(3, "Cedar", "Oslo", 1L));

    public static final List<Order> ORDERS = List.of(
            order(10, 1, "gift", "10.00", 1, Status.PAID), order(11, 1, null, "30.50", 2, Status.OPEN),
            order(12, 2, null, "5.25", 2, Status.PAID), order(13, 9, "stray", "1.00", 5, Status.OPEN));

    public static final List<Item> ITEMS = List.of(
            new Item(10, 2, new BigDecimal("5.00")),
            new Item(11, 1, new BigDecimal("30.50")),
            new Item(99, 7, new BigDecimal("0.10")));

    private Shop() {}

    public static Stepwise on(SparkSession spark) {
        return Stepwise.on(spark)
                .with(
                        CustomerTable.CUSTOMER.list(CUSTOMERS),
                        OrderTable.ORDER.list(ORDERS),
                        ItemTable.ITEM.list(ITEMS));
    }

    private static Order order(long id, long customer, String note, String total, int day, Status status) {
        return new Order(id, customer, note, new BigDecimal(total), LocalDate.of(2026, 3, day), status);
    }
}
