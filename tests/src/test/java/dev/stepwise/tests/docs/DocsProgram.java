package dev.stepwise.tests.docs;

import static dev.stepwise.tests.support.CustomerTable.CUSTOMER;
import static dev.stepwise.tests.support.ItemTable.ITEM;
import static dev.stepwise.tests.support.OrderTable.ORDER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stepwise.dsl.Dsl;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.dsl.query.Query;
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
            shop.dataFrame(CUSTOMER).write().parquet("data/customers");
            shop.dataFrame(CUSTOMER).coalesce(1).write().option("header", true).csv("data/customers.csv");
            Map.<String, Source<?>>of(
                            "orders", ORDER, "customers", CUSTOMER, "items", ITEM, "customer", CUSTOMER, "item", ITEM)
                    .forEach((view, table) -> shop.dataFrame(table).createOrReplaceTempView(view));
            spark.conf().set("spark.sql.shuffle.partitions", 2);
            for (String page : pages) {
                Class.forName(page + ".Page")
                        .getMethod("run", SparkSession.class)
                        .invoke(null, spark);
            }
        }
    }

    /** The query gives the rows of the SQL. So does its own {@code toSql()}, under the same names and types, unless that cannot exist. */
    public static void same(SparkSession spark, String sql, Source<?> source, boolean leavesSql) {
        Query<?> query = Dsl.from(source);
        Function<Dataset<Row>, List<String>> text =
                rows -> rows.collectAsList().stream().map(Row::toString).toList();
        List<String> expected = text.apply(spark.sql(sql));
        Dataset<Row> typed = Shop.on(spark).dataFrame(query);
        assertThat(text.apply(typed)).as(sql).isNotEmpty().containsExactlyInAnyOrderElementsOf(expected);
        if (leavesSql) {
            assertThatThrownBy(query::toSql).as(sql).hasMessageContaining("SQL cannot");
            return;
        }
        Dataset<Row> written = spark.sql(query.toSql());
        assertThat(text.apply(written)).as(query.toSql()).containsExactlyInAnyOrderElementsOf(expected);
        assertThat(written.schema().catalogString())
                .as(query.toSql())
                .isEqualTo(typed.schema().catalogString());
    }
}
