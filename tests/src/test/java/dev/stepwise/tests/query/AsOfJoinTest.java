package dev.stepwise.tests.query;

import static dev.stepwise.dsl.Dsl.*;
import static dev.stepwise.tests.query.DealTable.DEAL;
import static dev.stepwise.tests.query.QuoteTable.QUOTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stepwise.annotations.Table;
import dev.stepwise.core.explain.PlannedStep;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.dsl.query.Join2;
import dev.stepwise.dsl.query.Query;
import dev.stepwise.testkit.LocalSpark;
import dev.stepwise.tests.support.Results;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(LocalSpark.class)
class AsOfJoinTest {
    @Table
    record Deal(int id, @Nullable String symbol, @Nullable Long at) {}

    @Table
    record Quote(
            @Nullable String symbol,
            @Nullable Integer since,
            int cents,
            @Nullable String note) {}

    private static final Query<DealCols> DEALS = from(DEAL.list(List.of(
            new Deal(1, "a", 5L),
            new Deal(2, "a", 10L),
            new Deal(3, "a", 25L),
            new Deal(4, "a", null),
            new Deal(5, null, 12L),
            new Deal(6, "b", 99L))));

    private static final Query<QuoteCols> QUOTES = from(QUOTE.list(List.of(
            new Quote("a", 10, 100, "open"),
            new Quote("a", 20, 200, null),
            new Quote("a", null, 300, "undated"),
            new Quote(null, 11, 400, "stray"))));

    private static List<String> matches(Stepwise stepwise, Join2<DealCols, QuoteOpt> joined) {
        return Results.lines(stepwise, joined.select((d, q) -> row(d.id, q.cents, q.note))).stream()
                .filter(line -> !line.endsWith("null null"))
                .sorted()
                .toList();
    }

    @Test
    void eachRowGetsAllOfTheLatestRowOfItsKey(Stepwise stepwise) {
        var latest = DEALS.asOfJoin(QUOTES).on((d, q) -> d.symbol.eq(q.symbol).and(q.since.le(d.at)));

        assertThat(matches(stepwise, latest)).containsExactly("2 100 open", "3 200 null");
        assertThat(Results.lines(stepwise, latest.total((d, q) -> row(ALL.count()))))
                .containsExactly("6");
        assertThat(stepwise.explain(latest.select((d, q) -> row(d.id)).orderBy(r -> r.first))
                        .steps())
                .last()
                .matches(sort -> Math.round(
                                PlannedStep.of(sort).size().orElseThrow().rows().expected())
                        == 6);
    }

    @Test
    void theComparisonSaysWhichWayToLookAndWhetherATieCounts(Stepwise stepwise) {
        assertThat(matches(
                        stepwise,
                        DEALS.asOfJoin(QUOTES).on((d, q) -> d.at.lt(q.since).and(q.symbol.eq(d.symbol)))))
                .containsExactly("1 100 open", "2 200 null");
        assertThat(matches(
                        stepwise,
                        DEALS.asOfJoin(QUOTES).on((d, q) -> d.at.gt(q.since).and(q.cents.ne(200)))))
                .containsExactly("3 400 stray", "5 400 stray", "6 400 stray");
    }

    @Test
    void theNearestRowIsDroppedWhereItIsTooFar(Stepwise stepwise) {
        assertThat(matches(
                        stepwise,
                        DEALS.asOfJoin(QUOTES)
                                .on(
                                        (d, q) -> q.since.le(d.at),
                                        (d, q) -> d.at.minus(q.since).le(1))))
                .containsExactly("2 100 open", "5 400 stray");
    }

    @Test
    void aSecondComparisonIsAMistake(Stepwise stepwise) {
        var twice = DEALS.asOfJoin(QUOTES).on((d, q) -> q.since.le(d.at).and(q.cents.gt(d.id)));

        assertThatThrownBy(() -> matches(stepwise, twice))
                .hasMessageContaining("AsOfJoinTest.java")
                .hasMessageContaining("exactly one comparison");
    }
}
