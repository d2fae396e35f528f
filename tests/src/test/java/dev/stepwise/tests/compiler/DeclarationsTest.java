package dev.stepwise.tests.compiler;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stepwise.dsl.table.Csv;
import dev.stepwise.dsl.table.Declarations;
import dev.stepwise.testkit.LocalSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@Tag("compile-time")
@ExtendWith(LocalSpark.class)
class DeclarationsTest {
    @Test
    void theRecordForAnySchemaCompiles(SparkSession spark) {
        String text = Declarations.of("Odd", spark.sql("""
                SELECT 1L AS order_id, 1.50 AS `Unit "price"`, 2 AS class, 3 AS `2nd`, 4 AS orderId, 5 AS to_string, X'00' AS raw,
                  named_struct('street', 'a', 'tags', array(1.5, NULL)) AS address, map('a', DATE'2026-01-01') AS days,
                  INTERVAL 1 DAY AS wait, 'x' AS `\\u000a */`
                """));

        assertThat(text)
                .contains(
                        "long orderId,",
                        "@Digits(precision = 3, scale = 2) BigDecimal unitPrice",
                        "// Left out: \"wait\"");
        assertThat(Sources.errors("import java.time.*;" + text)).isEmpty();
    }

    @Test
    void aCsvFileGetsTheTypesThatItsCellsSuggest(SparkSession spark, @TempDir Path folder) throws IOException {
        Path file = Files.writeString(
                folder.resolve("a.csv"), "Sales\n\nID;Zip code;day;total\n1;0150;24.03.2026;12,5\n2;5003;;3\n");

        assertThat(Declarations.of("Sale", spark, Csv.files(file.toString()))).isEqualTo("""
                @Table
                record Sale(
                        @Nullable Long id,
                        @Col("Zip code") @Nullable String zipCode,
                        @Nullable LocalDate day,
                        @Digits(precision = 18, scale = 2) @Nullable BigDecimal total) {}
                """);
    }
}
