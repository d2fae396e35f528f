package dev.stepwise.tests.compiler;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Each bad query differs from a good one in one place, and javac rejects it on its own line. */
@Tag("compile-time")
class BadQueriesTest {
    private static final String JOINED = "from(CUSTOMER).join(ORDER).on((c, o) -> o.customerId.eq(c.id))";
    private static final String LEFT = "from(CUSTOMER).leftJoin(ORDER).on((c, o) -> o.customerId.eq(c.id))";

    /** The query, with the bad and the good text in braces, and a part of javac's message. */
    static Stream<Arguments> cases() {
        return Stream.of(
                Arguments.of("from(ORDER).where(o -> o.{totl|total}.gt(1))", "cannot find symbol"),
                Arguments.of(
                        "from(CUSTOMER).join(ORDER).on((c, o) -> o.customerId.eq(c.{name|id}))",
                        "no suitable method found for eq(Str<PerRow>)"),
                Arguments.of("from(ORDER).where(o -> {ORDER|o}.total.gt(1))", "cannot find symbol"),
                Arguments.of("from(ORDER).where({(o, c)|o} -> o.total.gt(1))", "incompatible parameter types"),
                Arguments.of(
                        "from(ORDER).select(o -> SPEND.name(o.note{|.orElse(\"\")}).total(o.total))",
                        "StrOpt<PerRow> cannot be converted to Required<String"),
                Arguments.of(
                        LEFT + ".select((c, o) -> SPEND.name(c.name).total(o.total{|.orElse(0)}))",
                        "DecOpt<PerRow> cannot be converted to Required<BigDecimal"),
                Arguments.of(
                        JOINED + ".aggregate((c, o) -> SPEND.name(key(c.name)).total({o.total|sum(o.total)}))",
                        "Dec<PerRow> cannot be converted to Required<BigDecimal,? extends In<Grouped>>"),
                Arguments.of(
                        "from(ORDER).where(o -> {sum(o.total)|o.total}.gt(1))",
                        "Bool<Grouped> cannot be converted to Expr<Boolean,PerRow>"),
                Arguments.of(
                        JOINED + ".aggregate((c, o) -> SPEND.name(key(c.name)).total(sum({c.name|o.total})))",
                        "no suitable method found for sum(Str<PerRow>)"),
                Arguments.of(JOINED + ".select((c, o) -> SPEND.name(c.name){|.total(o.total)})", "NeedsTotal"),
                Arguments.of(JOINED + ".select((c, o) -> SPEND{|.name(c.name)}.total(o.total))", "cannot find symbol"),
                Arguments.of("from(ORDER).unionAll(from({CUSTOMER|ORDER}))", "OrderCols"),
                Arguments.of(
                        "from(ORDER).where(o -> o.total.gt(1)).tune(t -> t.{broadcast()|partitions(2)})",
                        "cannot find symbol"),
                Arguments.of(
                        "from(ORDER).{where|qualify}(o -> partitionBy(o.id).orderBy(o.day).rank().le(3))",
                        "Bool<Windowed> cannot be converted to Expr<Boolean,PerRow>"),
                Arguments.of("from(ORDER).aggregate(o -> row(key(o.id), {sum(sum(o.total))|sum(o.total)}))", "sum("),
                Arguments.of("from(ORDER).{select|aggregate}(o -> row(key(o.id), count()))", "Grouped"),
                Arguments.of(
                        "from(ORDER).aggregate(o -> row({key(o.day).year()|key(o.day.year())}, count()))",
                        "cannot find symbol"),
                Arguments.of("from(ORDER).where(o -> o.note.{eq(null)|isNull()})", "ambiguous"),
                Arguments.of("from(ORDER).where(o -> o.id.{equals|eq}(1))", "boolean cannot be converted"),
                Arguments.of(
                        "from(ORDER).select(o -> row(partitionBy(o.id){|.orderBy(o.day)}.rank()))",
                        "cannot find symbol"),
                Arguments.of(
                        "from(ORDER).total(o -> SPEND.<dev.stepwise.dsl.phase.Total>name(constant(\"all\")).total(ALL.sum(o.total){|.orElse(0)}))",
                        "Required<BigDecimal"),
                Arguments.of(
                        "{fullJoin(CUSTOMER, ORDER)|from(CUSTOMER).join(ORDER)}.on((c, o) -> o.id.eq(c.id)).select((c, o) -> SPEND.name(c.name).total(val(BigDecimal.ONE)))",
                        "StrOpt<PerRow> cannot be converted"),
                Arguments.of(
                        "from(ORDER).aggregate(o -> row({o.day|key(o.day)}, sum(o.total)))", "UngroupedColumnNeedsKey"),
                Arguments.of(
                        "from(ORDER).select(o -> row(o.id, o.id, o.id, o.id, o.id, o.id{, o.id|}))",
                        "MoreThanSixValuesNeedColumnsEnum"),
                Arguments.of(
                        "from(CUSTOMER).select(c -> SPEND.copyOf(c){|.total(BigDecimal.ONE)})",
                        "'total' is in none of the copied rows"),
                Arguments.of(
                        "from(CUSTOMER).join(CUSTOMER).on((a, b) -> a.id.eq(b.id)).select((a, b) -> CUSTOMER.copyOf(a{, b|}))",
                        "'id' is in more than one"),
                Arguments.of(
                        LEFT + ".select((c, o) -> SPEND.copyOf(c, o){|.total(o.total.orElse(0))})",
                        "'total' is non-null but"),
                Arguments.of("from(ORDER).as({SPEND|ORDER})", "'name' is in none"),
                Arguments.of(
                        "from(ORDER).where(o -> o.total.gt(from(ORDER).scalar(p -> ALL.max(p.{day|id}))))",
                        "incompatible"),
                Arguments.of("from(ORDER).select(o -> row(o.id, {\"x\"|val(\"x\")}))", "PlainValueNeedsVal"),
                Arguments.of("from({SPEND|ORDER})", "Source"));
    }

    private static String snippet(Stream<String> queries, String choice) {
        return queries.map(query -> "sink(" + query.replaceAll("\\{(.*?)\\|(.*?)}", choice) + ");")
                .collect(joining("\n", "class Snippet { void sink(Object o) {} void f() {\n", "\n}}"));
    }

    @ParameterizedTest
    @MethodSource("cases")
    void isRejected(String query, String message) {
        assertThat(Sources.errors(snippet(Stream.of(query), "$1")))
                .isNotEmpty()
                .allMatch(error -> error.startsWith("2: "))
                .anyMatch(error -> error.contains(message));
    }

    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void columnsOfDifferentKindsHaveACommonSupertype() {
        assertThat(Sources.errors(snippet(
                        Stream.of(
                                "from(ORDER).where(o -> List.of(o.id, o.total, o.note, o.day, o.status).get(0).isNull())",
                                "from(ORDER).where(o -> (hashCode() > 0 ? o.id : o.total).gt(0))"),
                        "$1")))
                .isEmpty();
    }

    @Test
    void anAggregateWithoutKeyGetsAShortMessage() {
        for (String row : List.of(
                "row(o.day, sum(o.total))",
                "row(key(o.id), o.day, o.note, count(), sum(o.total))",
                "DAILY.row(o.day, sum(o.total))")) {
            assertThat(Sources.errors(("import static p.DailyTable.DAILY; @Columns enum Daily { day, total } "
                            + snippet(Stream.of("from(ORDER).aggregate(o -> " + row + ")"), "$1"))))
                    .singleElement()
                    .satisfies(error -> assertThat(error).contains("Key").hasLineCount(3));
        }
    }

    @Test
    void eachCompilesOnceItIsMendedBesideSparksOwnFunctions() {
        Stream<String> spark = Stream.of(
                "sum(col(\"a\")).plus(lit(1)).plus(when(col(\"b\"), 1).otherwise(count(\"c\"))).plus(max(\"d\"))");

        assertThat(Sources.errors(snippet(
                        Stream.concat(
                                cases().map(arguments -> (String) arguments.get()[0]), spark),
                        "$2")))
                .isEmpty();
    }
}
