package dev.stepwise.tests.docs;

import static dev.stepwise.tests.support.CustomerTable.CUSTOMER;
import static dev.stepwise.tests.support.ItemTable.ITEM;
import static dev.stepwise.tests.support.OrderTable.ORDER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stepwise.dsl.Stepwise;
import dev.stepwise.dsl.table.Source;
import dev.stepwise.tests.support.ChildJvm;
import dev.stepwise.tests.support.Shop;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Lays out the data that the manual's examples read, then runs each compiled page. */
public final class DocsProgram {
    private DocsProgram() {}

    public static void main(String[] pages) throws Exception {
        try (SparkSession spark = ChildJvm.localSpark()) {
            Stepwise shop = Shop.on(spark);
            shop.dataFrame(ORDER).write().parquet("data/orders");
            shop.dataFrame(CUSTOMER).coalesce(1).write().option("header", true).csv("data/customers.csv");
            Map.<String, Source<?>>of("orders", ORDER, "customers", CUSTOMER, "items", ITEM)
                    .forEach((view, table) -> shop.dataFrame(table).createOrReplaceTempView(view));
            spark.conf().set("spark.sql.shuffle.partitions", 2);
            for (String page : pages) {
                Class.forName(page + ".Page")
                        .getMethod("run", SparkSession.class)
                        .invoke(null, spark);
            }
        }
    }

    public static void same(SparkSession spark, String sql, Source<?> query) {
        Function<Dataset<Row>, List<String>> text =
                rows -> rows.collectAsList().stream().map(Row::toString).toList();
        List<String> expected = text.apply(spark.sql(sql));
        assertThat(text.apply(Shop.on(spark).dataFrame(query)))
                .as(sql)
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(expected);
    }
}
