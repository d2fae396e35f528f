package dev.stepwise.tools.bench;

import static dev.stepwise.dsl.Dsl.*;
import static dev.stepwise.tools.bench.ClicksTable.CLICKS;
import static dev.stepwise.tools.bench.ProductsTable.PRODUCTS;
import static dev.stepwise.tools.bench.ShoppersTable.SHOPPERS;

import dev.stepwise.annotations.Columns;
import dev.stepwise.core.write.Written;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.dsl.query.Writing;
import dev.stepwise.dsl.table.Sink;
import dev.stepwise.dsl.table.Source;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Five of the everyday jobs as typed queries. */
final class TypedJobs {
    /** A query, and the options of its write. */
    record Job<C>(Source<C> query, UnaryOperator<Writing<C>> options) {
        Written write(Stepwise stepwise, Sink sink) {
            return stepwise.write(query, sink, options);
        }
    }

    @Columns
    enum Latest {
        clickId,
        arrival,
        clicked,
        userId,
        productId,
        campaignId,
        action,
        amount,
        country,
        url,
        payload,
        day
    }

    @Columns
    enum Different {
        clickId,
        clicked,
        userId,
        productId,
        campaignId,
        action,
        amount,
        country,
        url,
        payload
    }

    @Columns
    enum Basket {
        userId,
        categories,
        clicks
    }

    @Columns
    enum Visit {
        clickId,
        clicked,
        country,
        url,
        segment
    }

    private TypedJobs() {}

    /** By the name of the case whose rows it has. */
    static Map<String, Job<?>> all() {
        return Map.of(
                "latest-row",
                        new Job<>(
                                from(CLICKS)
                                        .onePer(c -> partitionBy(c.clickId).orderBy(c.arrival.desc()))
                                        .select(c -> LatestTable.LATEST.row(
                                                c.clickId,
                                                c.arrival,
                                                c.clicked,
                                                c.userId,
                                                c.productId,
                                                c.campaignId,
                                                c.action,
                                                c.amount,
                                                c.country,
                                                c.url,
                                                c.payload,
                                                c.clicked.atZone(ZoneOffset.UTC).toDay())),
                                w -> w.partitionBy(c -> c.day)),
                "distinct-rows",
                        new Job<>(
                                from(CLICKS)
                                        .select(c -> DifferentTable.DIFFERENT.row(
                                                c.clickId,
                                                c.clicked,
                                                c.userId,
                                                c.productId,
                                                c.campaignId,
                                                c.action,
                                                c.amount,
                                                c.country,
                                                c.url,
                                                c.payload))
                                        .distinct(),
                                w -> w),
                "upsert",
                        new Job<>(
                                from(CLICKS)
                                        .antiJoin(CLICKS.catalog("corrections"))
                                        .on((c, newer) -> c.clickId.eq(newer.clickId))
                                        .unionAll(from(CLICKS.catalog("corrections"))),
                                w -> w),
                "baskets",
                        new Job<>(
                                from(CLICKS)
                                        .join(PRODUCTS)
                                        .on((c, p) -> c.productId.eq(p.productId))
                                        .aggregate((c, p) -> BasketTable.BASKET.row(
                                                key(c.userId),
                                                collectSet(p.category).sorted(),
                                                count())),
                                w -> w),
                "by-country",
                        new Job<>(
                                from(CLICKS)
                                        .join(SHOPPERS)
                                        .on((c, u) -> c.userId.eq(u.userId))
                                        .select((c, u) -> VisitTable.VISIT.row(
                                                c.clickId, c.clicked, c.country, c.url, u.segment)),
                                w -> w.partitionBy(v -> v.country)));
    }
}
