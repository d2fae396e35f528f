package dev.stepwise.tests.query;

import static dev.stepwise.dsl.Dsl.*;
import static dev.stepwise.tests.query.SummaryTable.SUMMARY;
import static dev.stepwise.tests.support.CustomerTable.CUSTOMER;
import static dev.stepwise.tests.support.OrderTable.ORDER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stepwise.annotations.Result;
import dev.stepwise.core.QueryException;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.dsl.table.Source;
import dev.stepwise.dsl.tuning.JoinTuning;
import dev.stepwise.testkit.LocalSpark;
import dev.stepwise.tests.support.Observed;
import dev.stepwise.tests.support.OrderCols;
import dev.stepwise.tests.support.Results;
import dev.stepwise.tests.support.Shop;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The mistakes that javac cannot see are found before anything runs. */
@ExtendWith(LocalSpark.class)
class MistakesTest {
    @Result
    record Summary(long id, String city, long name, String missing, BigDecimal total) {}

    private final SparkSession spark;
    private final Stepwise shop;

    MistakesTest(SparkSession spark) {
        this.spark = spark;
        this.shop = Shop.on(spark);
    }

    private static String nextLine() {
        return "MistakesTest.java:" + (new Throwable().getStackTrace()[1].getLineNumber() + 1) + ": ";
    }

    @Test
    void allAreReportedTogetherEachWithItsLine() {
        List<OrderCols> leaked = new ArrayList<>();
        var orders = from(ORDER).where(o -> val(leaked.add(o)));
        String leak = nextLine();
        var a = orders.where(o -> leaked.get(0).id.eq(o.id));
        String nothing = nextLine();
        var b = a.where(o -> o.note.eq((String) null));
        String regex = nextLine();
        var c = b.where(o -> o.note.matches("("));
        String keyless = nextLine();
        var d = c.aggregate(o -> row(sum(o.total)));

        assertThat(Observed.jobs(
                        spark,
                        () -> assertThatThrownBy(() -> shop.prepare(d))
                                .isInstanceOf(QueryException.class)
                                .hasMessageContainingAll(
                                        "4 problems",
                                        leak + "column 'id' comes from another step's lambda",
                                        nothing + "null is no value",
                                        regex + "'(' is no regular expression",
                                        keyless + "aggregate has no key")))
                .isZero();
    }

    @Test
    void aKeyInsideAnExpressionStillGroups() {
        assertThat(Results.lines(shop, from(ORDER).aggregate(o -> row(count().plus(key(o.customerId))))))
                .containsExactlyInAnyOrder("3", "3", "10");
    }

    @Test
    void aCopyNamesEachFieldThatItCannotFill() {
        var joined = from(CUSTOMER).join(ORDER).on((c, o) -> o.customerId.eq(c.id));

        // javac checks only a copy whose setters it can all see.
        assertThatThrownBy(() -> shop.prepare(joined.select((c, o) -> {
                    var copy = SUMMARY.copyOf(c, o);
                    return copy;
                })))
                .hasMessageContainingAll(
                        "MistakesTest.java:",
                        "Summary.id is in more than one",
                        "Summary.city is non-null but",
                        "Summary.name is long but would be copied from string",
                        "Summary.missing is in none");
        assertThat(shop.list(joined.where((c, o) -> o.id.eq(12))
                        .select((c, o) -> SUMMARY.copyOf(c, o)
                                .missing(c.name)
                                .id(o.id)
                                .name(c.id)
                                .city(c.city.orElse("?")))))
                .containsExactly(new Summary(12, "?", 2, "Birch", new BigDecimal("5.25")));
    }

    @Test
    void theWaysOutAreCheckedAgainstTheirDeclaredTypes() {
        assertThatThrownBy(() ->
                        shop.prepare(from(ORDER).select(o -> row(sparkColumn(Long.class, functions::upper, o.note)))))
                .hasMessageContainingAll("MistakesTest.java:", "is string but is declared long");
        assertThatThrownBy(() ->
                        shop.prepare(from(ORDER).select(o -> row(sparkColumn(Long.class, functions::sum, o.id)))))
                .hasMessageContaining("not a function of one row");
        assertThatThrownBy(() -> shop.prepare(
                        from(ORDER).select(o -> row(call(Locale.class, Locale::forLanguageTag, o.note.orElse(""))))))
                .hasMessageContaining("Locale is not supported");
        assertThatThrownBy(() -> shop.prepare(
                        from(ORDER).transform(SUMMARY, rows -> rows).named("reshape")))
                .hasMessageContainingAll("'reshape'", "'city' is missing", "'name' is missing");
    }

    @Test
    void aFunctionThatCannotTravelOrThatThrowsIsNamedByItsLine() {
        Object local = new Object();

        assertThatThrownBy(() -> shop.prepare(from(CUSTOMER)
                        .select(c -> row(call(String.class, name -> name + local.hashCode(), c.name)))))
                .hasMessageContainingAll("MistakesTest.java:", "not Serializable");
        assertThatThrownBy(() -> shop.list(from(CUSTOMER)
                        .select(c -> row(call(Long.class, name -> Long.parseLong(name), c.name)))))
                .isInstanceOf(QueryException.class)
                .hasMessageContainingAll("MistakesTest.java:", "NumberFormatException");
    }

    @Test
    void aCorrelationThatSparkCannotCarryIsRefused() {
        var query = from(CUSTOMER)
                .where(c -> from(ORDER)
                        .where(o -> o.customerId.eq(c.id))
                        .aggregate(o -> row(key(o.day), count()))
                        .exists());

        assertThatThrownBy(() -> shop.prepare(query))
                .hasMessageContaining("filter by that query's columns after this step");
    }

    @Test
    void aStrategyThatSparkHasNoOperatorForIsRefused() {
        var query = from(CUSTOMER)
                .leftJoin(ORDER)
                .on((c, o) -> o.customerId.eq(c.id))
                .tune(JoinTuning::broadcastLeft)
                .select((c, o) -> c);

        assertThatThrownBy(() -> shop.prepare(query)).hasMessageContaining("cannot run as broadcast left");
    }

    @Test
    void aConditionWithOneParameterForAnotherIsNoCrossJoin() {
        var orders = from(CUSTOMER).join(ORDER);
        String itself = nextLine();
        var same = orders.on((c, o) -> o.customerId.eq(c.id).and(o.id.eq(o.id)));
        String oneSide = nextLine();
        var apart = orders.on((c, o) -> o.customerId.eq(o.id));
        var correlated =
                from(ORDER).where(o -> from(ORDER).where(p -> p.day.eq(p.day)).exists());

        assertThatThrownBy(() -> shop.prepare(same.select((c, o) -> c)))
                .hasMessageContaining(itself + "'id' is compared with itself");
        assertThatThrownBy(() -> shop.prepare(apart.select((c, o) -> c)))
                .hasMessageContaining(oneSide + "'customer_id' and 'id' are on the same side");
        assertThatThrownBy(() -> shop.prepare(correlated)).hasMessageContaining("'day' is compared with itself");
        assertThat(shop.list(orders.on((c, o) -> o.id.eq(10)).select((c, o) -> c)))
                .hasSize(3);
    }

    @Test
    void whatAnAggregateCannotMeanIsNamed() {
        var orders = from(ORDER);
        Map.<Source<?>, String>of(
                        orders.aggregate(o -> row(key(o.day), perGroup(o.total))),
                        "'total' is neither a key nor aggregated",
                        orders.aggregate(o ->
                                row(key(o.day), partitionGroupsBy(key(o.id)).sum(count()))),
                        "a window uses a key(...)",
                        orders.aggregate(o -> row(key(o.day))
                                .having(partitionGroupsBy().count().gt(1))),
                        "having cannot use a window",
                        orders.aggregate(o -> row(setKey(o.day), count())),
                        "needs .groupingSets(",
                        orders.unpivot(o -> columns(o.total, o.total.times(2))),
                        "would be named 'total'",
                        orders.aggregate(o -> row(setKey(o.day)).groupingSets(keys(o.day), keys(o.id))),
                        "must be a setKey",
                        orders.aggregate(o -> row(key(o.day), sparkAggregate(asStr(), functions::upper, o.note))),
                        "not an aggregate of its arguments",
                        orders.select(o -> row(partitionBy().sparkFunction(asStr(), functions::upper, o.note))),
                        "not one aggregate or window function",
                        orders.select(
                                o -> row(sparkColumn(asListOf(asInt()), note -> functions.split(note, ","), o.note))),
                        "is string but is declared long")
                .forEach((query, message) -> assertThatThrownBy(() -> shop.explain(query))
                        .isInstanceOf(QueryException.class)
                        .hasMessageContainingAll("MistakesTest.java:", message));
    }

    @Test
    void havingCannotAddAKey() {
        var orders = from(ORDER);
        String line = nextLine();
        var query = orders.aggregate(o -> row(key(o.day)).having(key(o.id).gt(0L)));

        assertThatThrownBy(() -> shop.list(query))
                .hasMessageContaining(line + "having uses a key(...) that the row is not grouped by");
    }
}
