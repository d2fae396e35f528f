package dev.stepwise.samples.events;

import static dev.stepwise.dsl.Dsl.*;
import static dev.stepwise.samples.events.ActivityTable.ACTIVITY;
import static dev.stepwise.samples.events.EventTable.EVENT;
import static dev.stepwise.samples.events.ProfileTable.PROFILE;
import static dev.stepwise.samples.events.StoreTable.STORE;

import dev.stepwise.annotations.Result;
import dev.stepwise.annotations.Table;
import dev.stepwise.dsl.query.Query;

/** Activity in one region's stores, by the tier of the user and the format of the store. */
final class EventsPipeline {
    @Table
    record Event(long userId, long storeId, long durationMs) {}

    @Table
    record Profile(long userId, String tier) {}

    @Table
    record Store(long storeId, String region, String format) {}

    @Result
    record Activity(String tier, String format, long events, long durationMs) {}

    /** The same query, for plain Spark. */
    static final String SQL = """
            SELECT tier, format, count(*) AS events, sum(duration_ms) AS duration_ms
            FROM event JOIN store USING (store_id) JOIN profile USING (user_id)
            WHERE region = 'north' GROUP BY tier, format ORDER BY tier, format""";

    private EventsPipeline() {}

    static Query<ActivityCols> query() {
        return from(EVENT)
                .join(STORE)
                .on((e, s) -> e.storeId.eq(s.storeId))
                .join(PROFILE)
                .on((e, s, p) -> e.userId.eq(p.userId))
                .where((e, s, p) -> s.region.eq("north"))
                .aggregate((e, s, p) -> ACTIVITY.tier(key(p.tier))
                        .format(key(s.format))
                        .events(count())
                        .durationMs(sum(e.durationMs)))
                .orderBy(a -> a.tier.then(a.format));
    }
}
