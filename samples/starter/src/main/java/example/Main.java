package example;

import static example.CustomerTable.CUSTOMER;
import static example.PurchaseTable.PURCHASE;

import dev.stepwise.dsl.Prepared;
import dev.stepwise.dsl.Stepwise;
import java.io.IOException;
import org.apache.spark.sql.SparkSession;

/** Runs the pipeline on made-up rows. For files, bind with {@code PURCHASE.parquet(path)}. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) throws IOException {
        try (SparkSession spark = SparkSession.builder().appName("starter").getOrCreate()) {
            Stepwise stepwise = Stepwise.on(spark).with(
                    PURCHASE.dataset(spark.sql("SELECT id % 300 AS customer_id, id % 3 + 1 AS cents FROM range(900000)")),
                    CUSTOMER.dataset(spark.sql("SELECT id, array('Kyoto', 'Lima', 'Oslo')[id % 3] AS city FROM range(300)")));

            Prepared<Pipeline.Spend> query = stepwise.prepare(Pipeline.spendByCity());
            query.list().forEach(System.out::println);
            System.out.println(query.report());
        }
    }
}
