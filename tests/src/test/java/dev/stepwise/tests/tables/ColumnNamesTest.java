package dev.stepwise.tests.tables;

import static dev.stepwise.tests.tables.PurchaseTable.PURCHASE;
import static dev.stepwise.tests.tables.TwinsTable.TWINS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stepwise.annotations.Col;
import dev.stepwise.annotations.Table;
import dev.stepwise.core.schema.ColumnNames;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.testkit.LocalSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(LocalSpark.class)
class ColumnNamesTest {
    @Table
    record Purchase(long id, @Nullable Long customerId) {}

    @Table
    record Twins(
            @Col("a_b") @Nullable Long apart,
            @Col("ab") @Nullable Long joined) {}

    @Table
    record Shopper(Purchase lastPurchase) {}

    private final SparkSession spark;
    private final Stepwise stepwise;

    ColumnNamesTest(SparkSession spark) {
        this.spark = spark;
        this.stepwise = Stepwise.on(spark);
    }

    @ParameterizedTest
    @ValueSource(strings = {"parquet", "orc", "json", "csv"})
    void namesBindAcrossCaseSpacesHyphensAndUnderscores(String format, @TempDir Path folder) {
        String path = folder.toString();
        List<String> names = List.of("Customer ID", "customerId", "customer-id");
        for (int i = 0; i < names.size(); i++) {
            spark.sql("SELECT " + i + " AS id, 5 AS `" + names.get(i) + "`")
                    .write()
                    .format(format)
                    .option("header", true)
                    .mode("append")
                    .save(path);
        }
        var purchases = switch (format) {
            case "parquet" -> PURCHASE.parquet(path);
            case "orc" -> PURCHASE.orc(path);
            case "json" -> PURCHASE.json(path);
            default -> PURCHASE.csv(path);
        };

        assertThat(stepwise.list(purchases))
                .containsExactlyInAnyOrder(new Purchase(0, 5L), new Purchase(1, 5L), new Purchase(2, 5L));
    }

    @Test
    void theClosestNameWinsAndATieIsAnError() {
        assertThat(stepwise.list(PURCHASE.dataset(spark.sql("SELECT 1 AS id, 2 AS customerId, 3 AS CUSTOMER_ID"))))
                .containsExactly(new Purchase(1, 3L));
        assertThatThrownBy(() -> stepwise.list(
                        PURCHASE.dataset(spark.sql("SELECT 1 AS id, 2 AS customerId, 3 AS `customer id`"))))
                .hasMessageContainingAll(
                        "'customer_id' occurs more than once", "'customerId' and 'customer id'", "@Col");
    }

    @Test
    void twoDeclaredColumnsNeverShareAStoredOne() {
        assertThat(stepwise.list(TWINS.dataset(spark.sql("SELECT 1 AS AB")))).containsExactly(new Twins(null, 1L));
        assertThat(stepwise.list(TWINS.dataset(spark.sql("SELECT 1 AS ab, 2 AS `a b`"))))
                .containsExactly(new Twins(2L, 1L));
        assertThatThrownBy(() -> stepwise.list(TWINS.dataset(spark.sql("SELECT 1 AS `a b`"))))
                .hasMessageContaining("column 'a_b' could be the stored 'a b', but so could 'ab'");
    }

    @Test
    void nestedFieldsBindAlikeAndANearMissIsRefused() {
        String sql = "SELECT named_struct('ID', 1, '%s', 5) AS `Last Purchase`";

        assertThat(stepwise.list(ShopperTable.SHOPPER.dataset(spark.sql(sql.formatted("Customer-ID")))))
                .containsExactly(new Shopper(new Purchase(1, 5L)));
        assertThatThrownBy(() -> stepwise.list(ShopperTable.SHOPPER.dataset(spark.sql(sql.formatted("cust_id")))))
                .hasMessageContainingAll("'last_purchase.customer_id' is missing", "cust_id");
    }

    @Test
    void namesAreAlikeExactlyWhereTheirNormalFormsAreEqual() {
        List<String> names = List.of("", " ", "_", "-", "a", "A ", "a_b", "a\u00A0B", "abc", "É-x", "éx", "a.b");

        for (String a : names) {
            for (String b : names) {
                assertThat(ColumnNames.alike(a, b))
                        .isEqualTo(ColumnNames.normal(a).equals(ColumnNames.normal(b)));
            }
        }
        assertThat(names.stream().map(ColumnNames::normal).distinct())
                .containsExactly("", "_", "-", "a", "ab", "abc", "éx", "a.b");
    }

    @Test
    void aFolderFillsOnlyTheClosestColumn(@TempDir Path folder) throws IOException {
        Files.writeString(Files.createDirectory(folder.resolve("ab=2")).resolve("rows.csv"), "a_b\n1\n");

        assertThat(stepwise.list(TWINS.csv(folder.toString()))).containsExactly(new Twins(1L, 2L));
    }
}
