package dev.stepwise.tests.tuning;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stepwise.core.explain.Explanation;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.testkit.LocalSpark;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Estimates on files whose rows are in order of time. */
@ExtendWith(LocalSpark.class)
class OrderedFilesTest {
    private static final int ROWS_OF_A_DAY = 4000;

    @TempDir
    static Path folder;

    @BeforeAll
    static void generate(SparkSession spark) {
        Dataset<Row> rows = spark.range(0, 200L * ROWS_OF_A_DAY, 1, 4)
                .selectExpr(
                        "date_add(DATE'2026-01-01', int(id DIV " + ROWS_OF_A_DAY + ")) AS day",
                        "timestamp_seconds(1767225600 + id * 86400 DIV " + ROWS_OF_A_DAY + ") AS at",
                        "pmod(hash(id), 1000) AS shop");
        Stream.of("parquet", "orc")
                .forEach(format -> rows.write().format(format).save(folder + "/" + format));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
    parquet | day = DATE'2026-01-01'                              | 4000
    parquet | day = DATE'2026-03-17'                              | 4000
    parquet | day = DATE'2026-06-30' AND shop < 500               | 2000
    parquet | to_date(at) = DATE'2026-05-05'                      | 4000
    orc     | day BETWEEN DATE'2026-04-01' AND DATE'2026-04-03'   | 12000
    """)
    void aFewDaysAreEstimatedThoughNoRunOfTheSampleHasThem(
            String format, String condition, long rows, SparkSession spark, Stepwise stepwise) {
        spark.read().format(format).load(folder + "/" + format).createOrReplaceTempView("sales");
        Explanation explanation = stepwise.sql("SELECT shop, count(*) FROM sales WHERE " + condition + " GROUP BY 1")
                .explain();

        assertThat(explanation.step("filter sales").estimated().orElseThrow().rows())
                .isBetween(rows * 2 / 5, rows * 2);
        assertThat(explanation.step("aggregate sales").estimated().orElseThrow().rows())
                .isBetween(300L, 1100L);
    }

    @Test
    void aFileWithoutAPageIndexIsSampledToItsEnd(SparkSession spark, Stepwise stepwise) throws SQLException {
        try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
                Statement statement = duck.createStatement()) {
            statement.execute("COPY (SELECT IF(range < 700000, range, 7) AS shop FROM range(1000000)) TO '" + folder
                    + "/unindexed.parquet' (ROW_GROUP_SIZE 1000000)");
        }
        spark.read().parquet(folder + "/unindexed.parquet").createOrReplaceTempView("sales");

        assertThat(stepwise.sql("SELECT shop, count(*) FROM sales GROUP BY 1")
                        .explain()
                        .toString())
                .containsPattern("1 hot \\(the hottest [23]\\d%\\)");
    }
}
