package dev.stepwise.samples.wide;

import static dev.stepwise.dsl.Dsl.*;
import static dev.stepwise.samples.wide.AreaTable.AREA;
import static dev.stepwise.samples.wide.BuyerTable.BUYER;
import static dev.stepwise.samples.wide.CategoryTable.CATEGORY;
import static dev.stepwise.samples.wide.FactTable.FACT;
import static dev.stepwise.samples.wide.LineTable.LINE;
import static dev.stepwise.samples.wide.ProductTable.PRODUCT;
import static dev.stepwise.samples.wide.PromotionTable.PROMOTION;
import static dev.stepwise.samples.wide.PurchaseTable.PURCHASE;
import static dev.stepwise.samples.wide.ShipmentTable.SHIPMENT;
import static dev.stepwise.samples.wide.ShopTable.SHOP;
import static dev.stepwise.samples.wide.VendorTable.VENDOR;

import dev.stepwise.dsl.query.Query;
import dev.stepwise.dsl.table.Cols;
import dev.stepwise.dsl.table.Source;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;

/** The queries of the wide job. */
final class WideJob {
    private static final ZoneId ZONE = ZoneId.of("Europe/Oslo");

    private WideJob() {}

    static Query<FactCols> facts(Optional<String> department) {
        return from(LINE)
                .join(PURCHASE)
                .on((l, o) -> l.orderId.eq(o.orderId))
                .join(BUYER)
                .on((l, o, b) -> o.buyerId.eq(b.buyerId))
                .join(PRODUCT)
                .on((l, o, b, p) -> l.productId.eq(p.productId))
                .join(CATEGORY)
                .on((l, o, b, p, c) -> p.categoryId.eq(c.categoryId))
                .join(VENDOR)
                .on((l, o, b, p, c, v) -> p.vendorId.eq(v.vendorId))
                .join(SHOP)
                .on((l, o, b, p, c, v, s) -> o.shopId.eq(s.shopId))
                .join(AREA)
                .on((l, o, b, p, c, v, s, a) -> s.areaId.eq(a.areaId))
                .leftJoin(PROMOTION)
                .on((l, o, b, p, c, v, s, a, m) -> l.promotionId.eq(m.promotionId))
                .leftJoin(SHIPMENT)
                .onFirst((l, h) -> l.orderId.eq(h.orderId))
                .whereIf(
                        department.isPresent(),
                        (l, o, b, p, c, v, s, a, m, h) -> c.department.eq(department.orElseThrow()))
                .select((l, o, b, p, c, v, s, a, m, h) -> {
                    var local = o.orderedAt.atZone(ZONE);
                    var gross = l.unitPrice.times(l.quantity);
                    var net = gross.times(l.discount.subtractFrom(1));
                    var cost = p.unitCost.times(l.quantity);
                    var order = partitionBy(l.orderId);
                    return FACT.copyOf(l, o, b, p, c, v, s, a, m, h)
                            .buyerId(b.buyerId)
                            .productId(p.productId)
                            .categoryId(c.categoryId)
                            .vendorId(v.vendorId)
                            .shopId(s.shopId)
                            .orderId(l.orderId)
                            .areaId(s.areaId)
                            .promotionId(l.promotionId)
                            .orderDay(local.toDay())
                            .orderHour(local.hour())
                            .orderMonth(local.toDay().startOfMonth())
                            .weekend(local.dayOfWeek().ge(6))
                            .gross(gross)
                            .net(net)
                            .tax(net.times(c.taxRate).round(2))
                            .cost(cost)
                            .margin(net.minus(cost))
                            .marginShare(net.minus(cost).div(net.nullIf(0), 4))
                            .totalKg(p.weightKg.times(l.quantity.toDbl()))
                            .size(when(l.quantity.ge(8), "bulk")
                                    .when(l.quantity.ge(3), "several")
                                    .otherwise("few"))
                            .promoted(m.isPresent())
                            .daysToShip(h.shippedOn.daysSince(local.toDay()))
                            .daysInTransit(h.deliveredOn.daysSince(h.shippedOn))
                            .buyerDays(local.toDay().daysSince(b.joinedOn))
                            .emailDomain(b.email.extract("@(.+)", 1))
                            .orderNet(order.sum(net))
                            .linesInOrder(order.count())
                            .rankInOrder(
                                    order.orderBy(net.desc().then(l.lineNumber)).rowNumber());
                });
    }

    /** Net sales by area and department, with subtotals. */
    static Source<? extends Cols<List<Object>, ?>> sales(Source<FactCols> facts) {
        return from(facts)
                .aggregate(f -> row(rollup(f.areaName), rollup(f.department), sum(f.net), countDistinct(f.orderId)))
                .orderBy(r -> r.first.then(r.second));
    }

    /** Each segment's buyer with the greatest margin. */
    static Source<? extends Cols<List<Object>, ?>> bestBuyers(Source<FactCols> facts) {
        return from(facts)
                .aggregate(f -> row(key(f.segment), key(f.buyerName), sum(f.margin)))
                .onePer(r -> partitionBy(r.first).orderBy(r.third.desc().then(r.second)))
                .orderBy(r -> r.first);
    }
}
