package dev.stepwise.samples.jobs;

import dev.stepwise.annotations.Digits;
import dev.stepwise.annotations.Result;
import dev.stepwise.annotations.Table;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What the jobs read. */
final class Tables {
    private Tables() {}

    @Table
    record Click(
            UUID visitor,
            long millis,
            String page,
            @Nullable String campaign) {}

    /** A null says that the value has not changed. */
    @Table
    record Change(
            long customer,
            String changed,
            @Nullable String city,
            @Nullable String tier) {}

    @Table
    record Message(String payload) {}

    @Result
    record Basket(UUID id, Instant placed, Buyer buyer, List<Line> lines, Map<String, String> tags) {}

    @Result
    record Buyer(String name, @Nullable String country) {}

    @Result
    record Line(
            String sku,
            long quantity,
            @Digits(precision = 9, scale = 2) BigDecimal price) {}

    @Table
    record Payment(long card, Instant paid, double amount, String merchant, boolean online) {}
}
