package dev.stepwise.samples.wide;

import dev.stepwise.dsl.Stepwise;
import java.nio.file.Path;
import java.util.Map;
import org.apache.spark.sql.SparkSession;

/** Generates the tables of the wide job as views. */
final class WideData {
    private static final Map<String, String> TABLES = Map.of(
            "line", """
                    SELECT id DIV 4 AS order_id, int(id % 4) AS line_number, pmod(xxhash64(id), 500) AS product_id, int(1 + id % 9) AS quantity,
                           CAST(5 + id % 200 / 4 AS DECIMAL(10, 2)) AS unit_price, CAST(id % 5 / 20 AS DECIMAL(3, 2)) AS discount,
                           IF(id % 7 = 0, id % 10, NULL) AS promotion_id FROM range(ORDERS * 4)""",
            "purchase", """
                    SELECT id AS order_id, pmod(xxhash64(id), 1000) AS buyer_id, id % 40 AS shop_id, timestamp_seconds(1767225600 + id * 613) AS ordered_at,
                           elt(int(1 + id % 3), 'WEB', 'STORE', 'PHONE') AS channel, 'EUR' AS currency FROM range(ORDERS)""",
            "buyer", """
                    SELECT id AS buyer_id, concat('buyer ', id) AS buyer_name, concat('segment ', id % 3) AS segment, date_add(DATE '2020-01-01', int(id)) AS joined_on,
                           concat('city ', id % 50) AS buyer_city, IF(id % 5 = 0, NULL, concat(id, '@example.org')) AS email FROM range(1000)""",
            "product", """
                    SELECT id AS product_id, concat('product ', id) AS product_name, concat('brand ', id % 20) AS brand, id % 12 AS category_id, id % 30 AS vendor_id,
                           CAST(2 + id % 9 AS DECIMAL(10, 2)) AS unit_cost, double(id % 10) / 4 AS weight_kg FROM range(500)""",
            "category",
                    "SELECT id AS category_id, concat('category ', id) AS category_name, concat('department ', id % 2) AS department, IF(id < 6, 0.25, 0.15) AS tax_rate FROM range(12)",
            "vendor",
                    "SELECT id AS vendor_id, concat('vendor ', id) AS vendor_name, concat('country ', id % 4) AS vendor_country, int(id % 14) AS lead_days FROM range(30)",
            "shop",
                    "SELECT id AS shop_id, concat('shop ', id) AS shop_name, id % 2 AS area_id, int(100 + id) AS floor_space FROM range(40)",
            "area",
                    "SELECT id AS area_id, concat('area ', id) AS area_name, concat('manager ', id) AS manager FROM range(2)",
            "promotion",
                    "SELECT id AS promotion_id, concat('promotion ', id) AS promotion_name, DATE '2026-01-01' AS promotion_start, DATE '2026-12-31' AS promotion_end FROM range(10)",
            "shipment", """
                    SELECT id AS order_id, concat('carrier ', id % 3) AS carrier, date_add(DATE '2026-01-03', int(id * 613 DIV 86400)) AS shipped_on,
                           IF(id % 9 = 0, NULL, date_add(shipped_on, int(id % 5))) AS delivered_on FROM range(ORDERS) WHERE id % 11 > 0""");

    private WideData() {}

    static Stepwise generate(SparkSession spark, Path folder, int orders) {
        TABLES.forEach((table, sql) -> {
            spark.sql(sql.replace("ORDERS", Integer.toString(orders)))
                    .write()
                    .parquet(folder.resolve(table).toString());
            spark.read().parquet(folder.resolve(table).toString()).createOrReplaceTempView(table);
        });
        return Stepwise.on(spark)
                .with(
                        LineTable.LINE.catalog("line"),
                        PurchaseTable.PURCHASE.catalog("purchase"),
                        BuyerTable.BUYER.catalog("buyer"),
                        ProductTable.PRODUCT.catalog("product"),
                        CategoryTable.CATEGORY.catalog("category"),
                        VendorTable.VENDOR.catalog("vendor"),
                        ShopTable.SHOP.catalog("shop"),
                        AreaTable.AREA.catalog("area"),
                        PromotionTable.PROMOTION.catalog("promotion"),
                        ShipmentTable.SHIPMENT.catalog("shipment"));
    }
}
