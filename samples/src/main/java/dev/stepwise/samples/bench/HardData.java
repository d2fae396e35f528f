package dev.stepwise.samples.bench;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.concat;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.pmod;
import static org.apache.spark.sql.functions.when;

import dev.stepwise.annotations.Table;
import dev.stepwise.dsl.Stepwise;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;

/** The tables of the hard suite. User 7 has 60% of the events, and 15,000 each of the visits and buys at any scale. */
record HardData(SparkSession spark, Path folder, double scale) {
    static final List<String> TABLES =
            List.of("events", "users", "pages", "countries", "campaigns", "visits", "buys", "blurbs");

    private static final long HOT_USER = 7;

    @Table
    record Events(
            long eventId,
            long userId,
            @Nullable Long referrerId,
            String eventType,
            long durationMs,
            int pageId,
            int countryId,
            int campaignId) {}

    @Table
    record Users(long userId, String tier, String name) {}

    @Table
    record Pages(int pageId, String section) {}

    @Table
    record Countries(int countryId, String region) {}

    @Table
    record Campaigns(int campaignId, String channel) {}

    @Table
    record Visits(long visitId, long userId, long seconds) {}

    @Table
    record Buys(long buyId, long userId, long cents) {}

    @Table
    record Blurbs(long userId, String blurb) {}

    static Stepwise bind(SparkSession spark) {
        return Stepwise.on(spark)
                .with(
                        EventsTable.EVENTS.catalog("events"),
                        UsersTable.USERS.catalog("users"),
                        PagesTable.PAGES.catalog("pages"),
                        CountriesTable.COUNTRIES.catalog("countries"),
                        CampaignsTable.CAMPAIGNS.catalog("campaigns"),
                        VisitsTable.VISITS.catalog("visits"),
                        BuysTable.BUYS.catalog("buys"),
                        BlurbsTable.BLURBS.catalog("blurbs"));
    }

    void generate() {
        Column id = col("id");
        Column hotVisit = id.mod(Math.max(2, scaled(200))).equalTo(0);
        write(
                "events",
                20_000_000,
                8,
                id.as("event_id"),
                when(below(10).lt(6), HOT_USER).otherwise(user(2_000_000)).as("user_id"),
                when(below(10, 1).geq(7), user(2_000_000, 1)).as("referrer_id"),
                label("t", below(8, 2)).as("event_type"),
                below(5000, 3).cast("long").as("duration_ms"),
                below(scaled(50_000), 4).as("page_id"),
                below(scaled(300), 5).as("country_id"),
                below(scaled(2000), 6).as("campaign_id"));
        write(
                "users",
                2_000_000,
                2,
                id.as("user_id"),
                label("tier", below(4)).as("tier"),
                functions.md5(id.cast("string")).as("name"));
        write(
                "pages",
                50_000,
                1,
                id.cast("int").as("page_id"),
                label("section", id.mod(40)).as("section"));
        write(
                "countries",
                300,
                1,
                id.cast("int").as("country_id"),
                label("region", id.mod(6)).as("region"));
        write(
                "campaigns",
                2000,
                1,
                id.cast("int").as("campaign_id"),
                label("channel", id.mod(50)).as("channel"));
        write(
                "visits",
                3_000_000,
                2,
                id.as("visit_id"),
                when(hotVisit, HOT_USER).otherwise(user(1_000_000)).as("user_id"),
                below(100, 3).cast("long").as("seconds"));
        write(
                "buys",
                3_000_000,
                2,
                id.as("buy_id"),
                when(hotVisit, HOT_USER).otherwise(user(1_000_000, 9)).as("user_id"),
                below(100, 4).cast("long").as("cents"));
        write(
                "blurbs",
                2_000_000,
                1,
                id.as("user_id"),
                functions
                        .repeat(concat(label("segment-", id.mod(20)), lit(" ")), 90)
                        .as("blurb"));
    }

    private void write(String table, int rows, int files, Column... columns) {
        spark.range(0, Math.max(1, Math.round(rows * scale)), 1, files)
                .select(columns)
                .write()
                .mode("ignore")
                .parquet(folder.resolve(table).toString());
    }

    private int scaled(int count) {
        return (int) Math.max(1, Math.round(count * scale));
    }

    /** A number below the bound that is fixed by the row; seeds make independent ones. */
    private static Column below(int bound, int... seed) {
        return pmod(functions.hash(seeded(seed)), lit(bound));
    }

    private Column user(int users, int... seed) {
        return pmod(functions.xxhash64(seeded(seed)), lit(scaled(users)));
    }

    private static Column[] seeded(int... seed) {
        return Stream.concat(Stream.of(col("id")), Arrays.stream(seed).mapToObj(functions::lit))
                .toArray(Column[]::new);
    }

    private static Column label(String prefix, Column number) {
        return concat(lit(prefix), number.cast("string"));
    }
}
