package dev.stepwise.tests.cliffs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stepwise.dsl.Prepared;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.testkit.LocalSpark;
import dev.stepwise.tests.support.FinalPlan;
import dev.stepwise.tests.support.Traffic;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/**
 * Small tables that are planned as large ones, with nulls, ties, a hot key, extreme values, and ranges that overlap, are empty, open or
 * very long.
 */
@ExtendWith(LocalSpark.class)
abstract class OnCliffs {
    private static final Map<String, String> TABLES = Map.of(
            "points", """
            SELECT id, IF(id % 31 = 0, NULL, pmod(hash(id), 3)) AS k, IF(id % 2 = 0, 7L, IF(id % 11 = 0, NULL, id DIV 4)) AS owner, x,
                   CASE WHEN id % 97 = 1 THEN double('NaN') WHEN id % 97 = 2 THEN double('-Infinity') WHEN id % 97 = 3 THEN -0.0d ELSE x / 8d END AS f,
                   date_add(DATE '2020-01-01', int(x DIV 10)) AS day, timestamp_seconds(x * 60) AS at, CAST(timestamp_seconds(x * 60) AS TIMESTAMP_NTZ) AS local,
                   IF(id % 5 = 0, NULL, CAST(pmod(hash(id, 2), 2000) / 100 - 5 AS DECIMAL(9, 2))) AS amount, IF(id % 7 < 2, NULL, bigint(hash(id, 3)) * 1000) AS n,
                   substr(md5(string(id DIV 2)), 1, 6) AS name
            FROM (SELECT id, IF(id % 53 = 0, NULL, pmod(xxhash64(id), 20000)) AS x FROM range(0, 3000, 1, 2))""",
            "ranges", """
            SELECT id AS rid, IF(id % 29 = 0, NULL, int(id % 3)) AS rk, lo, hi, IF(id = 5, double('NaN'), lo / 8d) AS flo, IF(id = 6, double('NaN'), hi / 8d) AS fhi,
                   date_add(DATE '2020-01-01', int(lo DIV 10)) AS since, timestamp_seconds(lo * 60) AS opened, timestamp_seconds(hi * 60) AS closed,
                   CAST(timestamp_seconds(lo * 60) AS TIMESTAMP_NTZ) AS local_opened, CAST(timestamp_seconds(hi * 60) AS TIMESTAMP_NTZ) AS local_closed
            FROM (SELECT id, IF(id % 199 = 1, NULL, start) AS lo,
                         CASE WHEN id % 199 < 3 THEN NULL WHEN id = 7 THEN 1000000 WHEN id % 17 = 0 THEN start - 9 ELSE start + id % 60 END AS hi
                  FROM (SELECT id, pmod(xxhash64(id DIV 2, 1), 21000) - 500 AS start FROM range(0, 1200, 1, 1)))""");

    @TempDir
    static Path folder;

    SparkSession spark;
    Stepwise stepwise;

    @BeforeEach
    void register(SparkSession session, Stepwise own) {
        spark = session;
        stepwise = own;
        TABLES.forEach((name, sql) -> spark.read()
                .parquet(Traffic.write(spark, folder.resolve(name), sql))
                .createOrReplaceTempView(name));
        spark.conf().set("spark.sql.shuffle.partitions", 2);
        spark.conf().set("spark.stepwise.pretend.scale", 1000);
        spark.conf().set("spark.stepwise.cluster.cores", 32);
    }

    /** Asserts that the rules apply and that the rows are plain Spark's. */
    FinalPlan sameRows(String sql, String... rules) {
        Prepared<Row> query = stepwise.sql(sql);
        assertThat(query.explain().rules()).as("%s%n%s", sql, query.explain()).containsAll(List.of(rules));
        List<String> rows = lines(query.dataFrame());
        assertThat(rows).as("%s%n%s", sql, query.explain()).isEqualTo(lines(spark.sql(sql)));
        return new FinalPlan(query.dataFrame().queryExecution().executedPlan(), rows.size());
    }

    static List<String> lines(Dataset<Row> rows) {
        return rows.collectAsList().stream().map(Row::toString).sorted().toList();
    }
}
