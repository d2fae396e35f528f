package dev.stepwise.samples.tpch;

import static dev.stepwise.dsl.Dsl.*;
import static dev.stepwise.samples.tpch.CustomerTable.CUSTOMER;
import static dev.stepwise.samples.tpch.LineitemTable.LINEITEM;
import static dev.stepwise.samples.tpch.NationTable.NATION;
import static dev.stepwise.samples.tpch.OfferTable.OFFER;
import static dev.stepwise.samples.tpch.OrdersTable.ORDERS;
import static dev.stepwise.samples.tpch.PartTable.PART;
import static dev.stepwise.samples.tpch.PartsuppTable.PARTSUPP;
import static dev.stepwise.samples.tpch.PricingTable.PRICING;
import static dev.stepwise.samples.tpch.RegionTable.REGION;
import static dev.stepwise.samples.tpch.ReturnerTable.RETURNER;
import static dev.stepwise.samples.tpch.SupplierTable.SUPPLIER;

import dev.stepwise.dsl.expr.Bool;
import dev.stepwise.dsl.expr.Day;
import dev.stepwise.dsl.expr.Dec;
import dev.stepwise.dsl.phase.PerRow;
import dev.stepwise.dsl.table.Source;
import java.time.LocalDate;
import java.util.List;

/** Each query joins its tables in the order of the specification's FROM clause, even where that starts with a cross join. */
public final class TpchQueries {
    private static final List<java.util.function.Supplier<Source<?>>> NUMBERED = List.of(
            TpchQueries::q1,
            TpchQueries::q2,
            TpchQueries::q3,
            TpchQueries::q4,
            TpchQueries::q5,
            TpchQueries::q6,
            TpchQueries::q7,
            TpchQueries::q8,
            TpchQueries::q9,
            TpchQueries::q10,
            TpchQueries::q11,
            TpchQueries::q12,
            TpchQueries::q13,
            TpchQueries::q14,
            TpchQueries::q15,
            TpchQueries::q16,
            TpchQueries::q17,
            TpchQueries::q18,
            TpchQueries::q19,
            TpchQueries::q20,
            TpchQueries::q21,
            TpchQueries::q22);

    public static final int COUNT = NUMBERED.size();

    private TpchQueries() {}

    /** From 1. */
    public static Source<?> query(int number) {
        return NUMBERED.get(number - 1).get();
    }

    private static Dec<PerRow> revenue(LineitemCols l) {
        return l.price.times(val(1).minus(l.discount));
    }

    private static Bool<PerRow> within(Day<PerRow> day, String first, int months) {
        return day.ge(LocalDate.parse(first)).and(day.lt(LocalDate.parse(first).plusMonths(months)));
    }

    private static Source<?> q1() {
        return from(LINEITEM)
                .where(l -> l.shipped.le(LocalDate.of(1998, 12, 1).minusDays(90)))
                .aggregate(l -> PRICING.returnFlag(key(l.returnFlag))
                        .status(key(l.status))
                        .quantity(sum(l.quantity))
                        .price(sum(l.price))
                        .discounted(sum(revenue(l)))
                        .charged(sum(revenue(l).times(l.tax.plus(1))))
                        .averageQuantity(avg(l.quantity))
                        .averagePrice(avg(l.price))
                        .averageDiscount(avg(l.discount))
                        .lines(count()))
                .orderBy(r -> r.returnFlag.then(r.status));
    }

    private static Source<?> q2() {
        var european = from(PARTSUPP)
                .join(SUPPLIER)
                .on((ps, s) -> s.key.eq(ps.supplierKey))
                .join(NATION)
                .on((ps, s, n) -> s.nationKey.eq(n.key))
                .join(REGION)
                .on((ps, s, n, r) -> n.regionKey.eq(r.key).and(r.name.eq("EUROPE")))
                .select((ps, s, n, r) -> ps);
        return from(PART)
                .crossJoin(SUPPLIER)
                .join(PARTSUPP)
                .on((p, s, ps) -> p.key.eq(ps.partKey).and(s.key.eq(ps.supplierKey)))
                .join(NATION)
                .on((p, s, ps, n) -> s.nationKey.eq(n.key))
                .join(REGION)
                .on((p, s, ps, n, r) -> n.regionKey.eq(r.key))
                .where((p, s, ps, n, r) -> p.size.eq(15)
                        .and(p.type.like("%BRASS"))
                        .and(r.name.eq("EUROPE"))
                        .and(ps.cost.eq(european.where(e -> e.partKey.eq(p.key)).scalar(e -> ALL.min(e.cost)))))
                .select((p, s, ps, n, r) ->
                        OFFER.copyOf(s).nation(n.name).partKey(p.key).maker(p.maker))
                .orderBy(o -> o.balance.desc().then(o.nation).then(o.name).then(o.partKey))
                .limit(100);
    }

    private static Source<?> q3() {
        LocalDate day = LocalDate.of(1995, 3, 15);
        return from(CUSTOMER)
                .join(ORDERS)
                .on((c, o) -> c.key.eq(o.customerKey))
                .join(LINEITEM)
                .on((c, o, l) -> l.orderKey.eq(o.key))
                .where((c, o, l) -> c.segment.eq("BUILDING").and(o.day.lt(day)).and(l.shipped.gt(day)))
                .aggregate((c, o, l) -> row(key(l.orderKey), sum(revenue(l)), key(o.day), key(o.shipPriority)))
                .orderBy(r -> r.second.desc().then(r.third))
                .limit(10);
    }

    private static Source<?> q4() {
        return from(ORDERS)
                .where(o -> within(o.day, "1993-07-01", 3)
                        .and(from(LINEITEM)
                                .where(l -> l.orderKey.eq(o.key).and(l.committed.lt(l.received)))
                                .exists()))
                .aggregate(o -> row(key(o.priority), count()))
                .orderBy(r -> r.first);
    }

    private static Source<?> q5() {
        return from(CUSTOMER)
                .join(ORDERS)
                .on((c, o) -> c.key.eq(o.customerKey))
                .join(LINEITEM)
                .on((c, o, l) -> l.orderKey.eq(o.key))
                .join(SUPPLIER)
                .on((c, o, l, s) -> l.supplierKey.eq(s.key).and(c.nationKey.eq(s.nationKey)))
                .join(NATION)
                .on((c, o, l, s, n) -> s.nationKey.eq(n.key))
                .join(REGION)
                .on((c, o, l, s, n, r) -> n.regionKey.eq(r.key))
                .where((c, o, l, s, n, r) -> r.name.eq("ASIA").and(within(o.day, "1994-01-01", 12)))
                .aggregate((c, o, l, s, n, r) -> row(key(n.name), sum(revenue(l))))
                .orderBy(r -> r.second.desc());
    }

    private static Source<?> q6() {
        return from(LINEITEM)
                .where(l -> within(l.shipped, "1994-01-01", 12)
                        .and(l.discount.between(0.05, 0.07))
                        .and(l.quantity.lt(24)))
                .total(l -> row(ALL.sum(l.price.times(l.discount))));
    }

    private static Source<?> q7() {
        return from(SUPPLIER)
                .join(LINEITEM)
                .on((s, l) -> s.key.eq(l.supplierKey))
                .join(ORDERS)
                .on((s, l, o) -> o.key.eq(l.orderKey))
                .join(CUSTOMER)
                .on((s, l, o, c) -> c.key.eq(o.customerKey))
                .join(NATION)
                .on((s, l, o, c, n1) -> s.nationKey.eq(n1.key))
                .join(NATION)
                .on((s, l, o, c, n1, n2) -> c.nationKey.eq(n2.key))
                .where((s, l, o, c, n1, n2) -> n1.name
                        .eq("FRANCE")
                        .and(n2.name.eq("GERMANY"))
                        .or(n1.name.eq("GERMANY").and(n2.name.eq("FRANCE")))
                        .and(within(l.shipped, "1995-01-01", 24)))
                .aggregate(
                        (s, l, o, c, n1, n2) -> row(key(n1.name), key(n2.name), key(l.shipped.year()), sum(revenue(l))))
                .orderBy(r -> r.first.then(r.second).then(r.third));
    }

    private static Source<?> q8() {
        return from(PART)
                .crossJoin(SUPPLIER)
                .join(LINEITEM)
                .on((p, s, l) -> p.key.eq(l.partKey).and(s.key.eq(l.supplierKey)))
                .join(ORDERS)
                .on((p, s, l, o) -> l.orderKey.eq(o.key))
                .join(CUSTOMER)
                .on((p, s, l, o, c) -> o.customerKey.eq(c.key))
                .join(NATION)
                .on((p, s, l, o, c, n1) -> c.nationKey.eq(n1.key))
                .join(NATION)
                .on((p, s, l, o, c, n1, n2) -> s.nationKey.eq(n2.key))
                .join(REGION)
                .on((p, s, l, o, c, n1, n2, r) -> n1.regionKey.eq(r.key))
                .where((p, s, l, o, c, n1, n2, r) -> r.name.eq("AMERICA")
                        .and(within(o.day, "1995-01-01", 24))
                        .and(p.type.eq("ECONOMY ANODIZED STEEL")))
                .aggregate((p, s, l, o, c, n1, n2, r) -> row(
                        key(o.day.year()),
                        sum(when(n2.name.eq("BRAZIL"), revenue(l)).otherwise(0)).div(sum(revenue(l)))))
                .orderBy(r -> r.first);
    }

    private static Source<?> q9() {
        return from(PART)
                .crossJoin(SUPPLIER)
                .join(LINEITEM)
                .on((p, s, l) -> s.key.eq(l.supplierKey).and(p.key.eq(l.partKey)))
                .join(PARTSUPP)
                .on((p, s, l, ps) -> ps.supplierKey.eq(l.supplierKey).and(ps.partKey.eq(l.partKey)))
                .join(ORDERS)
                .on((p, s, l, ps, o) -> o.key.eq(l.orderKey))
                .join(NATION)
                .on((p, s, l, ps, o, n) -> s.nationKey.eq(n.key))
                .where((p, s, l, ps, o, n) -> p.name.contains("green"))
                .aggregate((p, s, l, ps, o, n) ->
                        row(key(n.name), key(o.day.year()), sum(revenue(l).minus(ps.cost.times(l.quantity)))))
                .orderBy(r -> r.first.then(r.second.desc()));
    }

    private static Source<?> q10() {
        return from(CUSTOMER)
                .join(ORDERS)
                .on((c, o) -> c.key.eq(o.customerKey))
                .join(LINEITEM)
                .on((c, o, l) -> l.orderKey.eq(o.key))
                .join(NATION)
                .on((c, o, l, n) -> c.nationKey.eq(n.key))
                .where((c, o, l, n) -> within(o.day, "1993-10-01", 3).and(l.returnFlag.eq("R")))
                .aggregate((c, o, l, n) -> RETURNER.key(key(c.key))
                        .name(key(c.name))
                        .revenue(sum(revenue(l)))
                        .balance(key(c.balance))
                        .nation(key(n.name))
                        .address(key(c.address))
                        .phone(key(c.phone))
                        .comment(key(c.comment)))
                .orderBy(r -> r.revenue.desc())
                .limit(20);
    }

    private static Source<?> q11() {
        var stock = from(PARTSUPP)
                .join(SUPPLIER)
                .on((ps, s) -> ps.supplierKey.eq(s.key))
                .join(NATION)
                .on((ps, s, n) -> s.nationKey.eq(n.key).and(n.name.eq("GERMANY")))
                .select((ps, s, n) -> row(ps.partKey, ps.cost.times(ps.available)));
        return stock.aggregate(s -> row(key(s.first), sum(s.second)))
                .where(r -> r.second.gt(stock.scalar(s -> ALL.sum(s.second).times(0.0001))))
                .orderBy(r -> r.second.desc());
    }

    private static Source<?> q12() {
        return from(ORDERS)
                .join(LINEITEM)
                .on((o, l) -> o.key.eq(l.orderKey))
                .where((o, l) -> l.mode.in("MAIL", "SHIP")
                        .and(l.committed.lt(l.received))
                        .and(l.shipped.lt(l.committed))
                        .and(within(l.received, "1994-01-01", 12)))
                .aggregate((o, l) -> row(
                        key(l.mode),
                        countIf(o.priority.in("1-URGENT", "2-HIGH")),
                        countIf(o.priority.in("1-URGENT", "2-HIGH").not())))
                .orderBy(r -> r.first);
    }

    private static Source<?> q13() {
        return from(CUSTOMER)
                .leftJoin(ORDERS)
                .on((c, o) -> c.key.eq(o.customerKey)
                        .and(o.comment.like("%special%requests%").not()))
                .aggregate((c, o) -> row(key(c.key), count(o.key)))
                .aggregate(r -> row(key(r.second), count()))
                .orderBy(r -> r.second.desc().then(r.first.desc()));
    }

    private static Source<?> q14() {
        return from(LINEITEM)
                .join(PART)
                .on((l, p) -> l.partKey.eq(p.key))
                .where((l, p) -> within(l.shipped, "1995-09-01", 1))
                .total((l, p) ->
                        row(ALL.sum(when(p.type.startsWith("PROMO"), revenue(l)).otherwise(0))
                                .times(100)
                                .div(ALL.sum(revenue(l)))));
    }

    private static Source<?> q15() {
        var revenue = from(LINEITEM)
                .where(l -> within(l.shipped, "1996-01-01", 3))
                .aggregate(l -> row(key(l.supplierKey), sum(revenue(l))));
        return from(SUPPLIER)
                .join(revenue)
                .on((s, r) -> s.key.eq(r.first))
                .where((s, r) -> r.second.eq(revenue.scalar(best -> ALL.max(best.second))))
                .select((s, r) -> row(s.key, s.name, s.address, s.phone, r.second))
                .orderBy(r -> r.first);
    }

    private static Source<?> q16() {
        var complainedOf = from(SUPPLIER)
                .where(s -> s.comment.like("%Customer%Complaints%"))
                .values(s -> s.key);
        return from(PARTSUPP)
                .join(PART)
                .on((ps, p) -> p.key.eq(ps.partKey))
                .where((ps, p) -> p.brand
                        .ne("Brand#45")
                        .and(p.type.startsWith("MEDIUM POLISHED").not())
                        .and(p.size.in(49, 14, 23, 45, 19, 3, 36, 9))
                        .and(ps.supplierKey.in(complainedOf).not()))
                .aggregate((ps, p) -> row(key(p.brand), key(p.type), key(p.size), countDistinct(ps.supplierKey)))
                .orderBy(r -> r.fourth.desc().then(r.first).then(r.second).then(r.third));
    }

    private static Source<?> q17() {
        return from(LINEITEM)
                .join(PART)
                .on((l, p) -> p.key.eq(l.partKey))
                .where((l, p) -> p.brand
                        .eq("Brand#23")
                        .and(p.container.eq("MED BOX"))
                        .and(l.quantity.lt(from(LINEITEM)
                                .where(m -> m.partKey.eq(p.key))
                                .scalar(m -> ALL.avg(m.quantity).times(0.2)))))
                .total((l, p) -> row(ALL.sum(l.price).div(7.0)));
    }

    private static Source<?> q18() {
        var large = from(LINEITEM)
                .aggregate(l -> row(key(l.orderKey)).having(sum(l.quantity).gt(300)))
                .values(r -> r.first);
        return from(CUSTOMER)
                .join(ORDERS)
                .on((c, o) -> c.key.eq(o.customerKey))
                .join(LINEITEM)
                .on((c, o, l) -> o.key.eq(l.orderKey))
                .where((c, o, l) -> o.key.in(large))
                .aggregate((c, o, l) ->
                        row(key(c.name), key(c.key), key(o.key), key(o.day), key(o.total), sum(l.quantity)))
                .orderBy(r -> r.fifth.desc().then(r.fourth))
                .limit(100);
    }

    private static Source<?> q19() {
        return from(LINEITEM)
                .join(PART)
                .on((l, p) -> p.key.eq(l.partKey))
                .where((l, p) -> l.mode.in("AIR", "AIR REG")
                        .and(l.instruction.eq("DELIVER IN PERSON"))
                        .and(offered(l, p, "Brand#12", 1, 5, "SM CASE", "SM BOX", "SM PACK", "SM PKG")
                                .or(offered(l, p, "Brand#23", 10, 10, "MED BAG", "MED BOX", "MED PKG", "MED PACK"))
                                .or(offered(l, p, "Brand#34", 20, 15, "LG CASE", "LG BOX", "LG PACK", "LG PKG"))))
                .total((l, p) -> row(ALL.sum(revenue(l))));
    }

    private static Bool<PerRow> offered(
            LineitemCols l, PartCols p, String brand, long quantity, long size, String... containers) {
        return p.brand
                .eq(brand)
                .and(p.container.in(containers))
                .and(l.quantity.between(quantity, quantity + 10))
                .and(p.size.between(1, size));
    }

    private static Source<?> q20() {
        var forest = from(PART).where(p -> p.name.startsWith("forest")).values(p -> p.key);
        var shipped = from(LINEITEM).where(l -> within(l.shipped, "1994-01-01", 12));
        var overstocked = from(PARTSUPP)
                .where(ps -> ps.partKey
                        .in(forest)
                        .and(ps.available
                                .toDec()
                                .gt(shipped.where(l -> l.partKey.eq(ps.partKey).and(l.supplierKey.eq(ps.supplierKey)))
                                        .scalar(l -> ALL.sum(l.quantity).times(0.5)))))
                .values(ps -> ps.supplierKey);
        return from(SUPPLIER)
                .join(NATION)
                .on((s, n) -> s.nationKey.eq(n.key))
                .where((s, n) -> s.key.in(overstocked).and(n.name.eq("CANADA")))
                .select((s, n) -> row(s.name, s.address))
                .orderBy(r -> r.first);
    }

    private static Source<?> q21() {
        return from(SUPPLIER)
                .join(LINEITEM)
                .on((s, l) -> s.key.eq(l.supplierKey))
                .join(ORDERS)
                .on((s, l, o) -> o.key.eq(l.orderKey))
                .join(NATION)
                .on((s, l, o, n) -> s.nationKey.eq(n.key))
                .where((s, l, o, n) -> {
                    var ofOthers =
                            from(LINEITEM).where(m -> m.orderKey.eq(l.orderKey).and(m.supplierKey.ne(l.supplierKey)));
                    return o.status
                            .eq("F")
                            .and(l.received.gt(l.committed))
                            .and(n.name.eq("SAUDI ARABIA"))
                            .and(ofOthers.exists())
                            .and(ofOthers.where(m -> m.received.gt(m.committed)).notExists());
                })
                .aggregate((s, l, o, n) -> row(key(s.name), count()))
                .orderBy(r -> r.second.desc().then(r.first))
                .limit(100);
    }

    private static Source<?> q22() {
        var local = from(CUSTOMER).where(c -> c.phone.substring(1, 2).in("13", "31", "23", "29", "30", "18", "17"));
        var mean = local.where(c -> c.balance.gt(0)).scalar(c -> ALL.avg(c.balance));
        return local.where(c -> c.balance
                        .gt(mean)
                        .and(from(ORDERS).where(o -> o.customerKey.eq(c.key)).notExists()))
                .aggregate(c -> row(key(c.phone.substring(1, 2)), count(), sum(c.balance)))
                .orderBy(r -> r.first);
    }
}
