package dev.stepwise.tools.bench;

import static dev.stepwise.tools.bench.GeneratedTables.ID;
import static dev.stepwise.tools.bench.GeneratedTables.below;
import static dev.stepwise.tools.bench.GeneratedTables.label;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.when;

import dev.stepwise.annotations.Digits;
import dev.stepwise.annotations.Table;
import dev.stepwise.dsl.Stepwise;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;

/**
 * The tables of the everyday jobs: a month of a shop's clicks in order of time. One click in fifty arrives a second time, a quarter have user 0,
 * and most come from one country.
 */
record ClickData(GeneratedTables tables) {
    static final List<String> TABLES = List.of("clicks", "users", "products", "campaigns", "corrections");

    private static final int CLICKS = 4_000_000;
    private static final int USERS = 800_000;
    private static final int PRODUCTS = 300_000;
    private static final int CAMPAIGNS = 400_000;
    private static final long NEW_YEAR = 1_767_225_600;
    private static final long MONTH = 2_592_000;

    /** The number of the click that a row is, or is a second arrival of. */
    private static final Column CLICK = when(below(50).equalTo(0), functions.greatest(ID.minus(below(9000, 1)), lit(0)))
            .otherwise(ID);

    @Table
    record Clicks(
            long clickId,
            long arrival,
            Instant clicked,
            long userId,
            int productId,
            @Nullable Integer campaignId,
            String action,
            @Digits(precision = 10, scale = 2) BigDecimal amount,
            String country,
            String url,
            String payload) {}

    @Table
    record Shoppers(long userId, String emailHash, String segment) {}

    @Table
    record Products(int productId, String title, String category) {}

    static Stepwise bind(SparkSession spark) {
        return Stepwise.on(spark)
                .with(
                        ClicksTable.CLICKS.catalog("clicks"),
                        ShoppersTable.SHOPPERS.catalog("users"),
                        ProductsTable.PRODUCTS.catalog("products"));
    }

    void generate() {
        clicks();
        Column text = ID.cast("string");
        tables.write(
                "users",
                USERS,
                2,
                ID.as("user_id"),
                functions.md5(text).as("email_hash"),
                label("segment", below(12)).as("segment"));
        tables.write(
                "products",
                PRODUCTS,
                2,
                ID.cast("int").as("product_id"),
                functions.sha1(text).as("title"),
                label("category", below(60)).as("category"));
        tables.write(
                "campaigns",
                CAMPAIGNS,
                2,
                ID.cast("int").as("campaign_id"),
                functions.md5(functions.negate(ID).cast("string")).as("campaign"),
                label("channel", ID.mod(7)).as("channel"));
        tables.spark()
                .read()
                .parquet(tables.folder().resolve("clicks").toString())
                .where(functions
                        .pmod(functions.hash(col("arrival"), lit(20)), lit(8))
                        .equalTo(0))
                .withColumn("arrival", col("arrival").plus(tables.scaled(CLICKS)))
                .withColumn("amount", col("amount").divide(2).cast("decimal(10, 2)"))
                .write()
                .mode("ignore")
                .parquet(tables.folder().resolve("corrections").toString());
    }

    private void clicks() {
        tables.write(
                "clicks",
                CLICKS,
                (int) Math.max(8, 8 * tables.scale()),
                CLICK.as("click_id"),
                ID.as("arrival"),
                functions
                        .timestamp_seconds(functions
                                .floor(CLICK.multiply(MONTH).divide(tables.scaled(CLICKS)))
                                .plus(NEW_YEAR))
                        .as("clicked"),
                when(ofClick(4, 1).equalTo(0), 0)
                        .otherwise(leaning(USERS, 2).cast("long"))
                        .as("user_id"),
                leaning(PRODUCTS, 3).cast("int").as("product_id"),
                when(ofClick(5, 4).equalTo(0), ofClick(tables.scaled(CAMPAIGNS), 5))
                        .as("campaign_id"),
                functions
                        .get(
                                lit(new String[] {"view", "view", "view", "view", "search", "search", "cart", "buy"}),
                                ofClick(8, 6))
                        .as("action"),
                ofClick(20_000, 7).divide(100).cast("decimal(10, 2)").as("amount"),
                label("c", when(ofClick(10, 8).lt(6), 0).otherwise(ofClick(40, 9)))
                        .as("country"),
                functions
                        .format_string(
                                "/shop/%d/item?ref=%s",
                                ofClick(90, 10), functions.hex(functions.xxhash64(CLICK, lit(11))))
                        .as("url"),
                functions
                        .format_string(
                                """
                        {"os":"os%d","app":"%d.1","screen":{"w":%d,"h":800},"lang":"l%d","ms":%d}""",
                                ofClick(6, 12),
                                ofClick(30, 13),
                                ofClick(9, 14).multiply(80).plus(320),
                                ofClick(25, 15),
                                ofClick(5000, 16))
                        .as("payload"));
    }

    private static Column ofClick(int bound, int seed) {
        return functions.pmod(functions.hash(CLICK, lit(seed)), lit(bound));
    }

    /** A key of which the low values are the more frequent, the higher the power. */
    private Column leaning(int keys, int power) {
        return functions
                .pow(
                        functions
                                .pmod(functions.xxhash64(CLICK, lit(power)), lit(1_000_000))
                                .divide(1e6),
                        power)
                .multiply(tables.scaled(keys));
    }
}
