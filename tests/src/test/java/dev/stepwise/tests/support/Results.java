package dev.stepwise.tests.support;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stepwise.dsl.Dsl;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.dsl.expr.Selectable;
import dev.stepwise.dsl.internal.Codegen;
import dev.stepwise.dsl.phase.PerRow;
import dev.stepwise.dsl.phase.Select;
import dev.stepwise.dsl.table.Cols;
import dev.stepwise.dsl.table.Complete;
import dev.stepwise.dsl.table.Source;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Results in forms that are easy to compare. */
public final class Results {
    private Results() {}

    /** Each row as its cells joined by spaces, in the result's order. */
    public static List<String> lines(Stepwise stepwise, Source<? extends Cols<List<Object>, ?>> query) {
        return stepwise.list(query).stream()
                .map(row -> row.stream().map(String::valueOf).collect(joining(" ")))
                .toList();
    }

    /** The values of these expressions, which read no column, joined by bars. */
    @SafeVarargs
    @SuppressWarnings("varargs")
    public static String values(Stepwise shop, Selectable<PerRow, ?, ?>... values) {
        List<String> names =
                IntStream.range(0, values.length).mapToObj(i -> "value" + i).toList();
        Complete<Cols<List<Object>, Object>, Select> row = Codegen.row(columns -> columns, names, names, values);
        return shop.list(Dsl.from(OrderTable.ORDER).limit(1).select(o -> row)).get(0).stream()
                .map(String::valueOf)
                .collect(joining("|"));
    }

    public static String checksum(Dataset<Row> rows) {
        return rows.selectExpr("count(*)", "sum(cast(hash(*) AS bigint))")
                .head()
                .toString();
    }

    /** What the work gives with tuning switched off. */
    public static <T> T untuned(SparkSession spark, Supplier<T> work) {
        spark.conf().set("spark.stepwise.enabled", false);
        try {
            return work.get();
        } finally {
            spark.conf().unset("spark.stepwise.enabled");
        }
    }

    public static void assertAsUntuned(SparkSession spark, Stepwise stepwise, Source<?> query) {
        assertThat(checksum(stepwise.dataFrame(query)))
                .isEqualTo(untuned(spark, () -> checksum(stepwise.dataFrame(query))));
    }

    /** Asserts that the rule applies and keeps the untuned plan's rows, and gives the plan that ran. */
    public static FinalPlan sameRowsBy(String rule, SparkSession spark, Stepwise stepwise, Source<?> query) {
        assertThat(stepwise.explain(query).rules())
                .as("%s", stepwise.explain(query))
                .contains(rule);
        assertAsUntuned(spark, stepwise, query);
        return FinalPlan.run(stepwise.dataFrame(query));
    }
}
