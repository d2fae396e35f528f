package dev.stepwise.samples.wide;

import dev.stepwise.annotations.Digits;
import dev.stepwise.annotations.Result;
import dev.stepwise.annotations.Table;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/** The tables of the wide job. Fields that mean the same share a name, so that they can be copied. */
final class Warehouse {
    private Warehouse() {}

    enum Channel {
        WEB,
        STORE,
        PHONE
    }

    @Table
    record Line(
            long orderId,
            int lineNumber,
            long productId,
            int quantity,
            @Digits(precision = 10, scale = 2) BigDecimal unitPrice,
            @Digits(precision = 3, scale = 2) BigDecimal discount,
            @Nullable Long promotionId) {}

    @Table
    record Purchase(long orderId, long buyerId, long shopId, Instant orderedAt, Channel channel, String currency) {}

    @Table
    record Buyer(
            long buyerId,
            String buyerName,
            String segment,
            LocalDate joinedOn,
            String buyerCity,
            @Nullable String email) {}

    @Table
    record Product(
            long productId,
            String productName,
            String brand,
            long categoryId,
            long vendorId,
            @Digits(precision = 10, scale = 2) BigDecimal unitCost,
            double weightKg) {}

    @Table
    record Category(
            long categoryId,
            String categoryName,
            String department,
            @Digits(precision = 3, scale = 2) BigDecimal taxRate) {}

    @Table
    record Vendor(long vendorId, String vendorName, String vendorCountry, int leadDays) {}

    @Table
    record Shop(long shopId, String shopName, long areaId, int floorSpace) {}

    @Table
    record Area(long areaId, String areaName, String manager) {}

    @Table
    record Promotion(long promotionId, String promotionName, LocalDate promotionStart, LocalDate promotionEnd) {}

    @Table
    record Shipment(
            long orderId,
            String carrier,
            LocalDate shippedOn,
            @Nullable LocalDate deliveredOn) {}

    /** Sixty columns. */
    @Result
    record Fact(
            long orderId,
            int lineNumber,
            int quantity,
            BigDecimal unitPrice,
            BigDecimal discount,
            @Nullable Long promotionId,
            Instant orderedAt,
            Channel channel,
            String currency,
            long buyerId,
            String buyerName,
            String segment,
            LocalDate joinedOn,
            String buyerCity,
            @Nullable String email,
            long productId,
            String productName,
            String brand,
            BigDecimal unitCost,
            double weightKg,
            long categoryId,
            String categoryName,
            String department,
            BigDecimal taxRate,
            long vendorId,
            String vendorName,
            String vendorCountry,
            int leadDays,
            long shopId,
            String shopName,
            long areaId,
            int floorSpace,
            String areaName,
            String manager,
            @Nullable String promotionName,
            @Nullable LocalDate promotionStart,
            @Nullable LocalDate promotionEnd,
            @Nullable String carrier,
            @Nullable LocalDate shippedOn,
            @Nullable LocalDate deliveredOn,
            LocalDate orderDay,
            int orderHour,
            LocalDate orderMonth,
            boolean weekend,
            BigDecimal gross,
            BigDecimal net,
            @Digits(precision = 14, scale = 2) BigDecimal tax,
            BigDecimal cost,
            BigDecimal margin,
            @Nullable BigDecimal marginShare,
            double totalKg,
            String size,
            boolean promoted,
            @Nullable Integer daysToShip,
            @Nullable Integer daysInTransit,
            int buyerDays,
            @Nullable String emailDomain,
            BigDecimal orderNet,
            int linesInOrder,
            int rankInOrder) {}
}
