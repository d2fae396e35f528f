package dev.stepwise.tests.tables;

import static dev.stepwise.dsl.Dsl.*;
import static dev.stepwise.tests.tables.AccountTable.ACCOUNT;
import static dev.stepwise.tests.tables.BasketTable.BASKET;
import static dev.stepwise.tests.tables.EverythingTable.EVERYTHING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stepwise.annotations.Col;
import dev.stepwise.annotations.Digits;
import dev.stepwise.annotations.Table;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.testkit.LocalSpark;
import dev.stepwise.tests.support.Results;
import dev.stepwise.tests.support.Shop;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Dataset;
import org.immutables.value.Value;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@Tag("every-spark")
@ExtendWith(LocalSpark.class)
class ColumnTypesTest {
    @Table
    record Everything(
            byte tiny,
            short small,
            int userID,
            long big,
            float single,
            double wide,
            boolean flag,
            String text,
            @Digits(precision = 38, scale = 10) BigDecimal exact,
            LocalDate day,
            LocalDateTime clock,
            Instant moment,
            @SuppressWarnings("ArrayRecordComponent") byte[] bytes,
            Shop.Status status,
            @Nullable Integer maybe,
            Optional<LocalDate> perhaps,
            @Col("Other Name") String renamed) {}

    @Table
    @Value.Immutable
    interface Account {
        long getId();

        Optional<String> nickname();

        @Nullable
        Double rate();

        @Digits(precision = 5, scale = 1)
        List<BigDecimal> limits();

        @Value.Default
        default boolean active() {
            return true;
        }

        default String derived() {
            return "not a column";
        }
    }

    @Table
    record Basket(
            Shop.Customer owner,
            Shop.@Nullable Item favourite,
            List<Shop.Item> items,
            List<@Nullable String> notes,
            Map<String, Integer> counts) {}

    private static final List<Everything> EXTREMES = List.of(
            new Everything(
                    Byte.MIN_VALUE,
                    Short.MAX_VALUE,
                    Integer.MIN_VALUE,
                    Long.MAX_VALUE,
                    Float.MAX_VALUE,
                    Double.MIN_VALUE,
                    true,
                    "å\n'\"",
                    new BigDecimal("9999999999999999999999999999.9999999999"),
                    LocalDate.of(9999, 12, 31),
                    LocalDateTime.of(2026, 3, 29, 2, 30, 0, 1000),
                    Instant.parse("1969-12-31T23:59:59.999999Z"),
                    new byte[] {0, -1},
                    Shop.Status.PAID,
                    3,
                    Optional.of(LocalDate.EPOCH),
                    "x"),
            new Everything(
                    (byte) 0,
                    (short) 0,
                    0,
                    0,
                    0,
                    0,
                    false,
                    "",
                    new BigDecimal("0E-10"),
                    LocalDate.of(1900, 1, 1),
                    LocalDateTime.of(1, 1, 1, 0, 0),
                    Instant.EPOCH,
                    new byte[0],
                    Shop.Status.OPEN,
                    null,
                    Optional.empty(),
                    ""));

    @Test
    void theSchemaIsAsDeclared(Stepwise stepwise) {
        assertThat(EVERYTHING.schema().toDDL())
                .isEqualTo(
                        "tiny TINYINT NOT NULL,small SMALLINT NOT NULL,user_id INT NOT NULL,big BIGINT NOT NULL,single FLOAT NOT NULL,wide DOUBLE NOT NULL,"
                                + "flag BOOLEAN NOT NULL,text STRING NOT NULL,exact DECIMAL(38,10) NOT NULL,day DATE NOT NULL,clock TIMESTAMP_NTZ NOT NULL,moment TIMESTAMP NOT NULL,"
                                + "bytes BINARY NOT NULL,status STRING NOT NULL,maybe INT,perhaps DATE,`Other Name` STRING NOT NULL");
        assertThat(stepwise.dataFrame(EVERYTHING.list(EXTREMES)).schema().toDDL())
                .isEqualTo(EVERYTHING.schema().toDDL());
    }

    @Test
    void everyTypeSurvivesParquet(Stepwise stepwise, @TempDir Path folder) {
        stepwise.dataFrame(EVERYTHING.list(EXTREMES)).write().mode("overwrite").parquet(folder.toString());

        assertThat(stepwise.list(from(EVERYTHING.parquet(folder.toString())).orderBy(e -> e.tiny)))
                .usingRecursiveComparison()
                .isEqualTo(EXTREMES);
    }

    @Test
    void aTypedDatasetMapsOnExecutors(Stepwise stepwise) {
        Dataset<Everything> same = stepwise.dataset(EVERYTHING.list(EXTREMES))
                .repartition(1)
                .map((MapFunction<Everything, Everything>) row -> row, EVERYTHING.encoder());

        assertThat(stepwise.list(from(EVERYTHING.dataset(same)).orderBy(e -> e.tiny)))
                .usingRecursiveComparison()
                .isEqualTo(EXTREMES);
    }

    @Test
    void immutablesTypesAreTablesToo(Stepwise stepwise) {
        List<Account> accounts = List.of(
                ImmutableAccount.builder()
                        .id(1)
                        .nickname("one")
                        .rate(0.5)
                        .addLimits(new BigDecimal("1.5"))
                        .active(false)
                        .build(),
                ImmutableAccount.builder().id(2).build());

        assertThat(ACCOUNT.schema().fieldNames()).containsExactly("id", "nickname", "rate", "limits", "active");
        assertThat(stepwise.list(from(ACCOUNT.list(accounts)).orderBy(a -> a.id)))
                .isEqualTo(accounts);
    }

    @Test
    void recordsListsAndMapsNest(Stepwise stepwise, @TempDir Path folder) {
        List<Basket> baskets = List.of(
                new Basket(
                        Shop.CUSTOMERS.get(0), Shop.ITEMS.get(0), Shop.ITEMS, Arrays.asList("a", null), Map.of("x", 1)),
                new Basket(Shop.CUSTOMERS.get(1), null, List.of(), List.of(), Map.of()));
        stepwise.dataFrame(BASKET.list(baskets)).write().mode("overwrite").parquet(folder.toString());
        var stored = from(BASKET.parquet(folder.toString())).orderBy(b -> b.owner.id);

        assertThat(stepwise.list(stored)).isEqualTo(baskets);
        assertThat(Results.lines(
                        stepwise,
                        stored.select(b -> row(
                                b.owner.name,
                                b.favourite.quantity,
                                b.favourite.isPresent(),
                                b.notes.get(0),
                                b.counts.get("x"),
                                b.counts.keys()))))
                .containsExactly("Ash 2 true a 1 [x]", "Birch null false null null []");
        assertThat(stepwise.list(stored.explode(b -> b.items)
                        .where((b, item) -> item.quantity.gt(1))
                        .select((b, item) -> item)))
                .containsExactlyInAnyOrder(Shop.ITEMS.get(0), Shop.ITEMS.get(2));
    }
}
