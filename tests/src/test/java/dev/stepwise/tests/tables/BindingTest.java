package dev.stepwise.tests.tables;

import static dev.stepwise.dsl.Dsl.*;
import static dev.stepwise.tests.support.CustomerTable.CUSTOMER;
import static dev.stepwise.tests.support.ItemTable.ITEM;
import static dev.stepwise.tests.support.OrderTable.ORDER;
import static dev.stepwise.tests.tables.AwkwardTable.AWKWARD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stepwise.annotations.Col;
import dev.stepwise.annotations.Table;
import dev.stepwise.core.QueryException;
import dev.stepwise.core.explain.PlannedStep;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.testkit.LocalSpark;
import dev.stepwise.tests.support.Shop;
import dev.stepwise.tests.support.Traffic;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(LocalSpark.class)
class BindingTest {
    @Table
    record Awkward(
            @Col("a.b") long dotted,
            @Col("two words") String spaced,
            @Col("tick`ed") long ticked,
            long select) {}

    @Test
    void columnsBindByNameInAnyOrderAndCaseAndWiden(SparkSession spark, Stepwise stepwise) {
        spark.sql("SELECT 1.5 AS PRICE, 'x' AS extra, 2Y AS ` Quantity `, 3 AS order_id")
                .createOrReplaceTempView("items");

        assertThat(stepwise.list(ITEM.catalog("items"))).containsExactly(new Shop.Item(3, 2, new BigDecimal("1.50")));
    }

    @Test
    void allMismatchesOfAllSourcesAreReportedTogether(SparkSession spark, Stepwise stepwise) {
        var items = ITEM.dataset(spark.sql("SELECT 1L AS quantity, 1.555 AS price"));
        var customers = CUSTOMER.dataset(spark.sql(
                "SELECT 1 AS id, 1 AS ID, 2 AS name, 'a' AS City, 'b' AS CITY, INTERVAL 1 DAY AS referrer_id"));
        var query = from(items)
                .crossJoin(customers)
                .crossJoin(ORDER)
                .crossJoin(ORDER.parquet("/no/such/folder"))
                .select((i, c, o, p) -> i);

        assertThatThrownBy(() -> stepwise.list(query))
                .isInstanceOf(QueryException.class)
                .hasMessageContainingAll(
                        "BindingTest.java:",
                        "column 'order_id' is missing (found: quantity, price)",
                        "column 'quantity' is long but is declared int",
                        "column 'price' is decimal(4,3) but is declared decimal(12,2)",
                        "column 'name' is int but is declared string",
                        "column 'city' occurs more than once",
                        "column 'referrer_id' has the type interval day, which is not supported",
                        "table orders is not bound",
                        "/no/such/folder");
    }

    @Test
    void aUserDefinedTypeIsRefusedByName(SparkSession spark, Stepwise stepwise) {
        StructType schema = new StructType()
                .add("order_id", "long")
                .add("quantity", new Tally())
                .add("price", "decimal(12,2)");

        assertThatThrownBy(() -> stepwise.list(ITEM.dataset(spark.createDataFrame(List.<Row>of(), schema))))
                .hasMessageContaining("column 'quantity' has the type tally, which is not supported");
    }

    @Test
    void awkwardNamesWorkEverywhereAndLiteralsStayValues(SparkSession spark, Stepwise stepwise, @TempDir Path folder) {
        var table = AWKWARD.parquet(
                Traffic.write(
                        spark,
                        folder.resolve("t"),
                        "SELECT id % 5 AS `a.b`, IF(id = 1, \"x' OR '1'='1\", 'y') AS `two words`, id AS `tick``ed`, id AS `select` FROM range(300000)"));
        var query = from(table)
                .where(a -> a.spaced.eq("x' OR '1'='1").or(a.select.eq(7)))
                .join(table)
                .on((a, b) -> a.ticked.eq(b.select))
                .aggregate((a, b) -> AWKWARD.dotted(key(a.dotted))
                        .spaced(max(b.spaced))
                        .ticked(sum(a.ticked))
                        .select(count()))
                .orderBy(a -> a.dotted);

        assertThat(stepwise.list(query))
                .containsExactly(new Awkward(1, "x' OR '1'='1", 1, 1), new Awkward(2, "y", 7, 1));
        assertThat(stepwise.dataFrame(query).columns()).containsExactly("a.b", "two words", "tick`ed", "select");
        assertThat(PlannedStep.of(stepwise.explain(from(table).aggregate(a -> row(key(a.dotted), count())))
                                .step("aggregate"))
                        .keys()
                        .get("a.b")
                        .distinct())
                .isEqualTo(5);
    }

    @Test
    void anObjectThatDoesNotFitItsColumnIsRefused(Stepwise stepwise) {
        assertThatThrownBy(() -> stepwise.list(ITEM.list(List.of(new Shop.Item(1, 1, new BigDecimal("0.125"))))))
                .hasMessageContaining("0.125 does not fit item.price");
    }

    private static final class Tally extends org.apache.spark.sql.types.UserDefinedType<Integer> {
        @Override
        public DataType sqlType() {
            return DataTypes.IntegerType;
        }

        @Override
        public Object serialize(Integer value) {
            return value;
        }

        @Override
        public Integer deserialize(Object value) {
            return (Integer) value;
        }

        @Override
        public Class<Integer> userClass() {
            return Integer.class;
        }
    }
}
