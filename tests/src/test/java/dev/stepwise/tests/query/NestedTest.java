package dev.stepwise.tests.query;

import static dev.stepwise.dsl.Dsl.asInt;
import static dev.stepwise.dsl.Dsl.asListOf;
import static dev.stepwise.dsl.Dsl.asMapOf;
import static dev.stepwise.dsl.Dsl.asMoment;
import static dev.stepwise.dsl.Dsl.asRecord;
import static dev.stepwise.dsl.Dsl.asStr;
import static dev.stepwise.dsl.Dsl.call;
import static dev.stepwise.dsl.Dsl.from;
import static dev.stepwise.dsl.Dsl.row;
import static dev.stepwise.dsl.Dsl.sparkColumn;
import static dev.stepwise.dsl.Dsl.val;
import static dev.stepwise.tests.query.CartTable.CART;
import static dev.stepwise.tests.query.PieceTable.PIECE;
import static dev.stepwise.tests.query.TokenTable.TOKEN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stepwise.annotations.Result;
import dev.stepwise.annotations.Table;
import dev.stepwise.core.QueryException;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.dsl.query.Query;
import dev.stepwise.dsl.table.Binding;
import dev.stepwise.dsl.table.Sink;
import dev.stepwise.testkit.LocalSpark;
import dev.stepwise.tests.support.Results;
import dev.stepwise.tests.support.Shop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.util.LongAccumulator;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Lists, maps, records, JSON text and UUIDs. */
@ExtendWith(LocalSpark.class)
class NestedTest {
    private static final UUID ID = UUID.fromString("00112233-4455-6677-8899-aabbccddeeff");

    @Result
    record Piece(String name, int pieces, @Nullable LocalDate madeOn) {}

    @Table
    record Cart(long id, @Nullable List<Piece> parts, Map<String, Long> stock) {}

    @Table
    record Token(UUID id, List<UUID> others) {}

    private static final Query<CartCols> CARTS = from(CART.list(List.of(
            new Cart(1, List.of(new Piece("bolt", 1, null), new Piece("nut", 3, null)), Map.of("bolt", 5L)),
            new Cart(2, List.of(), Map.of()),
            new Cart(3, null, Map.of()))));

    private final SparkSession spark;
    private final Stepwise shop;

    NestedTest(SparkSession spark) {
        this.spark = spark;
        this.shop = Shop.on(spark);
    }

    @Test
    void everyExplodeHandlesEmptyAndAbsentLists() {
        assertThat(Results.lines(
                        shop,
                        CARTS.explodeOuter(c -> c.parts).select((c, part) -> row(c.id, part.name, part.isPresent()))))
                .containsExactly("1 bolt true", "1 nut true", "2 null false", "3 null false");
        assertThat(Results.lines(
                        shop,
                        CARTS.explodeNumbered(c -> c.parts).select((c, position, part) -> row(position, part.name))))
                .containsExactly("0 bolt", "1 nut");
        assertThat(Results.lines(
                        shop,
                        CARTS.explodeNumberedOuter(c -> c.parts)
                                .select((c, position, part) -> row(c.id, position, part.pieces))))
                .containsExactly("1 0 1", "1 1 3", "2 null null", "3 null null");
        assertThat(Results.lines(
                        shop,
                        CARTS.explodeMap(c -> c.stock)
                                .select((c, name, pieces) -> row(name.toStr().upper(), c.id.plus(pieces)))))
                .containsExactly("BOLT 6");
        assertThat(Results.lines(
                        shop, CARTS.explodeMapOuter(c -> c.stock).select((c, name, pieces) -> row(c.id, name, pieces))))
                .containsExactly("1 bolt 5", "2 null null", "3 null null");
    }

    @Test
    void functionsOfElementsReadTheirFieldsAndTheRow() {
        assertThat(Results.lines(
                        shop,
                        CARTS.select(c -> row(
                                c.parts.map(part -> part.pieces.plus(c.id)),
                                c.parts
                                        .filter(part -> c.parts.anyMatch(other -> other.pieces.gt(part.pieces)))
                                        .map(part -> part.name)
                                        .join("+"),
                                c.parts.get(1).as(PIECE).name))))
                .containsExactly("[2, 4] bolt nut", "[]  null", "null null null");
        assertThatThrownBy(() -> shop.prepare(CARTS.select(c -> row(c.parts.filter(part -> part.name.matches("("))))))
                .hasMessageContaining("no regular expression");
    }

    @Test
    void jsonIsReadAsInFiles() {
        var part = val("{\"Name\": \"bolt\", \"pieces\": \"2\", \"madeOn\": \"2026-03-05\", \"name_of_maker\": 1}")
                .parseJson(asRecord(PIECE));
        assertThat(Results.values(
                        shop,
                        part,
                        part.pieces.plus(1),
                        val("[1, 2]").parseJson(asListOf(asInt())).size(),
                        val("{\"a\": \"b\"}")
                                .parseJson(asMapOf(asStr(), asStr()))
                                .get("a"),
                        val("{\"name\": \"x\"}").parseJsonOrNull(asRecord(PIECE)),
                        val("[1] [2]").parseJsonOrNull(asListOf(asInt()))))
                .isEqualTo("Piece[name=bolt, pieces=2, madeOn=2026-03-05]|3|2|b|null|null");
        Map.of(
                        "{\"name\": \"x\", \"pieces\": 1.5}",
                        "Piece.pieces",
                        "{\"name\": ",
                        "is no JSON",
                        "null",
                        "the JSON is null")
                .forEach((json, message) -> assertThatThrownBy(
                                () -> Results.values(shop, val(json).parseJson(asRecord(PIECE))))
                        .isInstanceOf(QueryException.class)
                        .hasMessageContainingAll("NestedTest.java:", message, "parseJsonOrNull"));
    }

    @Test
    void theWaysOutGiveListsRecordsAndFullColumns() {
        assertThat(Results.values(
                        shop,
                        call(asRecord(PIECE), name -> new Piece(name, 2, LocalDate.of(1024, 1, 31)), val("bolt"))
                                .madeOn,
                        call(asListOf(asRecord(PIECE)), name -> List.of(new Piece(name, 2, null)), val("nut"))
                                .map(part -> part.name),
                        call(asMoment(), Instant::ofEpochSecond, val(3600))
                                .atZone(ZoneOffset.UTC)
                                .hour(),
                        sparkColumn(
                                        asListOf(asStr()),
                                        text -> functions.regexp_extract_all(text, functions.lit("(\\d)")),
                                        val("a1b2"))
                                .join("-"),
                        sparkColumn(
                                asRecord(PIECE),
                                name -> functions.struct(functions.lit(4).as("Pieces"), name.as("name")),
                                val("pin"))))
                .isEqualTo("1024-01-31|[nut]|1|1-2|Piece[name=pin, pieces=4, madeOn=null]");
    }

    @Test
    void aFunctionThatGivesARecordIsCalledOnceForAllOfItsFields() {
        LongAccumulator calls = spark.sparkContext().longAccumulator();
        var carts = CART.dataset(spark.sql("SELECT id, NULL AS parts, map('a', 1L) AS stock FROM range(10)"));

        assertThat(shop.list(from(carts)
                        .select(c -> call(
                                asRecord(PIECE),
                                id -> {
                                    calls.add(1);
                                    return new Piece("piece " + id, 1, null);
                                },
                                c.id))))
                .hasSize(10);
        assertThat(calls.value()).isEqualTo(10);
    }

    @Test
    void aUuidIsTheSameHoweverItIsStored(@TempDir Path folder) throws IOException {
        Token token = new Token(ID, List.of(ID));
        String upper = ID.toString().toUpperCase(Locale.ROOT);
        Path json = Files.writeString(
                folder.resolve("tokens.json"),
                "{\"id\": \"{" + upper + "}\", \"others\": [\"" + upper.replace("-", "") + "\"]}");
        String written = folder.resolve("written").toString();
        shop.write(TOKEN.list(List.of(token)), Sink.parquet(written));

        for (Binding<TokenCols> tokens : List.of(
                TOKEN.json(json.toString()),
                TOKEN.parquet(written),
                TOKEN.dataset(spark.sql("SELECT '" + upper + "' AS id, array(id) AS others")))) {
            assertThat(shop.list(from(tokens)
                            .where(t ->
                                    t.id.eq(ID).and(t.others.contains(val(upper).toUuid())))))
                    .containsExactly(token);
        }
        assertThatThrownBy(() -> shop.list(TOKEN.dataset(spark.sql("SELECT '1-2-3-4-5' AS id, array(id) AS others"))))
                .hasMessageContaining("Token.id is no uuid");
    }
}
