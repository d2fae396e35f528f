package dev.stepwise.tests.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stepwise.dsl.Prepared;
import dev.stepwise.dsl.Stepwise;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Parquet tables as views, and what SQL gives over them. */
final class Views {
    /** Its planner takes the tables for this many times their size, so that it samples and rewrites. */
    static final String AS_IF_LARGE = "spark.stepwise.pretend.scale";

    private Views() {}

    /** 4,000 sales, of which 40% are at shop 7 and 2% at none; and 50 shops in 5 regions. */
    static void write(SparkSession spark, Path folder) {
        spark.sql("""
                SELECT id, CASE WHEN id % 50 = 49 THEN NULL WHEN id % 10 < 4 THEN 7 ELSE id % 60 END AS shop_id, int(id % 5) AS day,
                CAST(id % 977 / 10 AS DECIMAL(12, 2)) AS paid, IF(id % 60 < 50 OR id % 10 < 4, string(id % 9), 'n/a') AS code FROM range(0, 4000, 1, 2)""").write().parquet(folder.resolve("sales").toString());
        spark.sql("SELECT id, concat('region ', id % 5) AS region FROM range(0, 50, 1, 1)")
                .write()
                .parquet(folder.resolve("shops").toString());
    }

    static void register(SparkSession spark, Path folder) {
        spark.conf().set("spark.sql.shuffle.partitions", 2);
        spark.read()
                .schema("id long, shop_id long, day int, paid decimal(12, 2), code string")
                .parquet(folder.resolve("sales").toString())
                .createOrReplaceTempView("sales");
        spark.read()
                .schema("id long, region string")
                .parquet(folder.resolve("shops").toString())
                .createOrReplaceTempView("shops");
    }

    static List<String> sorted(Dataset<Row> rows) {
        return rows.collectAsList().stream().map(Row::toString).sorted().toList();
    }

    /** Asserts that the query is tuned, and has plain Spark's rows and columns both as declared and as planned. */
    static Prepared<Row> sameAsSpark(SparkSession spark, Stepwise stepwise, String sql) {
        Prepared<Row> tuned = stepwise.sql(sql);
        Dataset<Row> plain = spark.sql(sql);
        assertThat(tuned.explain().notes()).as(sql).noneMatch(note -> note.contains("untuned"));
        assertThat(tuned.dataFrame().schema()).isEqualTo(plain.schema());
        assertThat(tuned.dataFrame().queryExecution().optimizedPlan().schema())
                .isEqualTo(plain.queryExecution().optimizedPlan().schema());
        assertThat(sorted(tuned.dataFrame())).as("%s%n%s", sql, tuned.explain()).isEqualTo(sorted(plain));
        return tuned;
    }
}
