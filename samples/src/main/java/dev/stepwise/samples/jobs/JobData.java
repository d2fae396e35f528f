package dev.stepwise.samples.jobs;

import static dev.stepwise.samples.jobs.ChangeTable.CHANGE;
import static dev.stepwise.samples.jobs.ClickTable.CLICK;
import static dev.stepwise.samples.jobs.MessageTable.MESSAGE;
import static dev.stepwise.samples.jobs.PaymentTable.PAYMENT;

import dev.stepwise.dsl.Stepwise;
import java.util.function.BiFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Generates what the jobs read, as views under the tables' names. */
final class JobData {
    private JobData() {}

    static Stepwise generate(SparkSession spark, int rows) {
        // The SQL counts days and hours in the session's zone. The typed queries do not depend on it.
        spark.conf().set("spark.sql.session.timeZone", "UTC");
        BiFunction<String, String, Dataset<Row>> view = (name, columns) -> {
            Dataset<Row> data = spark.sql("SELECT " + columns
                    + " FROM (SELECT id, pmod(hash(id), 1000) AS chance FROM range(0, " + rows + ", 1, 2))");
            data.createOrReplaceTempView(name);
            return data;
        };
        String uuid = "regexp_replace(md5(string(%s)), '(.{8})(.{4})(.{4})(.{4})', '$1-$2-$3-$4-')";
        return Stepwise.on(spark)
                .with(
                        CLICK.dataset(view.apply("click", uuid.formatted("chance % 7") + """
                         AS visitor, 1767225600000 + id * 200123 AS millis, concat('/page/', pmod(hash(id, 1), 5)) AS page,
                        if(chance < 200, concat('campaign ', id % 3), NULL) AS campaign""")),
                        CHANGE.dataset(view.apply("change", """
                        id % 11 AS customer, date_format(timestamp_seconds(1767225600 + id * 4020), 'dd/MM/yyyy HH:mm') AS changed,
                        if(chance < 400, elt(chance % 2 + 1, 'Oslo', 'Lima'), NULL) AS city,
                        if(chance % 5 = 0, elt(chance % 3 + 1, 'gold', 'silver', 'plain'), NULL) AS tier""")),
                        MESSAGE.dataset(
                                view.apply("message", "to_json(named_struct('id', " + uuid.formatted("id") + """
                        , 'placed', timestamp_seconds(1767225600 + id * 4020),
                        'buyer', named_struct('name', concat('buyer ', chance), 'country', if(chance < 700, 'NO', NULL)),
                        'lines', transform(slice(sequence(1, 4), 1, chance % 5),
                            n -> named_struct('sku', concat('sku ', n * chance % 13), 'quantity', n, 'price', chance * 0.05 + n)),
                        'tags', map(if(id % 2 = 0, 'channel', 'source'), 'web'))) AS payload""")),
                        PAYMENT.dataset(view.apply("payment", """
                        chance % 3 AS card, timestamp_seconds(1767225600 + id * 3000 + chance) AS paid, chance / 4 AS amount,
                        concat('merchant ', chance % 17) AS merchant, chance % 4 = 0 AS online""")));
    }
}
