package dev.stepwise.tools.bench;

import dev.stepwise.tools.bench.Suite.Case;
import java.util.List;

/** The everyday jobs as SQL. */
final class JobCases {
    private static final String DIMENSIONS = " join users using (user_id) join products using (product_id)";

    private JobCases() {}

    static List<Case> all() {
        return List.of(
                new Case("enrich", """
                        select click_id, day, cents, shelf, action, email_hash, segment, title, category, campaign, channel
                        from (select *, to_date(clicked) as day, cast(amount * 100 as bigint) as cents, split(url, '/')[2] as shelf from clicks)
                        left join users using (user_id) left join products using (product_id) left join campaigns using (campaign_id)""").partitionedBy("day"),
                new Case("latest-row", """
                        select * except (n), to_date(clicked) as day
                        from (select *, row_number() over (partition by click_id order by arrival desc) as n from clicks) where n = 1""").partitionedBy("day"),
                new Case("distinct-rows", "select distinct * except (arrival) from clicks"),
                new Case(
                        "upsert",
                        "select c.* from clicks c left anti join corrections using (click_id) union all select * from corrections"),
                new Case("json-fields", """
                        select click_id, get_json_object(payload, '$.os') as os, get_json_object(payload, '$.app') as app,
                          get_json_object(payload, '$.lang') as lang, cast(get_json_object(payload, '$.screen.w') as int) as width,
                          cast(get_json_object(payload, '$.ms') as int) as ms, segment
                        from clicks join users using (user_id) where action <> 'view'"""),
                new Case("daily-mart", """
                        select day, category, segment, count(*) as clicks, count(distinct user_id) as users, sum(if(action = 'buy', net, 0)) as revenue
                        from (select *, to_date(clicked) as day, round(amount / 1.25, 2) as net from clicks)""" + DIMENSIONS + " group by day, category, segment").partitionedBy("day"),
                new Case("sessions", """
                        with marked as (
                          select *, if(unix_timestamp(clicked) - unix_timestamp(lag(clicked) over w) <= 1800, 0, 1) as fresh
                          from clicks window w as (partition by user_id order by clicked, arrival))
                        select user_id, session, min(clicked) as began, count(*) as clicks, sum(amount) as amount
                        from (select *, sum(fresh) over (partition by user_id order by clicked, arrival) as session from marked)
                        group by user_id, session"""),
                new Case(
                        "features",
                        "select * from users"
                                + feature("count(*) as views", "action = 'view'")
                                + feature("count(*) as searches", "action = 'search'")
                                + feature("sum(amount) as spent, max(clicked) as last_buy", "action = 'buy'")
                                + feature("avg(amount) as recent", "datediff(date '2026-01-31', clicked) <= 7")
                                + feature("min(clicked) as first_seen", "true")),
                new Case("baskets", """
                        select user_id, sort_array(collect_set(category)) as categories, count(*) as clicks
                        from clicks join products using (product_id) group by user_id"""),
                new Case(
                                "stacked-totals",
                                "with wide as (select *, hour(clicked) as hour from clicks" + DIMENSIONS + ") "
                                        + String.join(
                                                " union all ",
                                                total("segment", "segment"),
                                                total("category", "category"),
                                                total("country", "country"),
                                                total("hour", "string(hour)")))
                        .partitionedBy("level"),
                new Case(
                                "by-country",
                                "select /*+ repartition(country) */ click_id, clicked, country, url, segment from clicks join users using (user_id)")
                        .partitionedBy("country"),
                new Case("costly-after-shuffle", """
                        select product_id, clicks, aggregate(sequence(1, 40), title, (text, i) -> sha2(text, 256)) as token
                        from (select product_id, count(*) as clicks from clicks where action = 'buy' group by product_id) join products using (product_id)"""));
    }

    private static String feature(String calls, String condition) {
        return " left join (select user_id, %s from clicks where %s group by user_id) using (user_id)"
                .formatted(calls, condition);
    }

    private static String total(String level, String name) {
        return "select '%s' as level, %s as name, sum(amount) as amount from wide group by 2".formatted(level, name);
    }
}
