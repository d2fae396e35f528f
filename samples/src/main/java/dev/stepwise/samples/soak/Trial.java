package dev.stepwise.samples.soak;

import static dev.stepwise.dsl.Dsl.*;
import static dev.stepwise.samples.soak.CellTable.CELL;
import static dev.stepwise.samples.soak.PointTable.POINT;

import com.google.common.base.Throwables;
import dev.stepwise.core.QueryException;
import dev.stepwise.dsl.Assumption;
import dev.stepwise.dsl.Prepared;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.dsl.query.Query;
import dev.stepwise.samples.soak.Tables.Cell;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** One seed's query, under that seed's session options: untuned, as SQL, tuned, and tuned from wrong profiles. */
final class Trial {
    private static final int WRONG_PROFILES = 4;

    /** For the query as an untuned Dataset, which is tuned as SQL is. */
    private static final int PROFILES_OF_DATASET = 3;

    /** Spark drops the steps around one that proves empty. An expression there that must fail is then spared by luck, or by a race. */
    private static final Map<String, String> UNTUNED = Map.of(
            "spark.stepwise.enabled", "false",
            "spark.sql.optimizer.excludedRules",
                    "org.apache.spark.sql.catalyst.optimizer.PropagateEmptyRelation,org.apache.spark.sql.catalyst.optimizer.PruneFilters",
            "spark.sql.adaptive.optimizer.excludedRules",
                    "org.apache.spark.sql.execution.adaptive.AQEPropagateEmptyRelation");

    private static final Pattern USER_CODE = Pattern.compile("SQL cannot (call|say a (function|transform))");

    /**
     * What became of a query.
     *
     * @param plans how many tuned plans ran; 0 where the untuned one fails, so that there is nothing to compare with
     * @param asSql whether its {@code toSql()} ran
     */
    record Outcome(int plans, boolean asSql, Set<String> rules, Optional<String> failure) {}

    private record Result(StructType schema, boolean deterministic, List<String> rows) {}

    private final SparkSession spark;
    private final Tables tables;
    private final long seed;
    private final Map<String, String> options = new TreeMap<>();
    private final Named<UnaryOperator<Query<CellCols>>> columns;

    Trial(SparkSession spark, Tables tables, long seed) {
        this.spark = spark;
        this.tables = tables;
        this.seed = seed;
        Random random = Choices.random(~seed);
        options.put("spark.sql.shuffle.partitions", "3");
        options.put("spark.sql.ansi.enabled", String.valueOf(random.nextBoolean()));
        options.put("spark.sql.adaptive.enabled", String.valueOf(random.nextInt(8) > 0));
        options.put("spark.sql.autoBroadcastJoinThreshold", random.nextInt(4) == 0 ? "-1" : "10m");
        options.put("spark.stepwise.tinyInOneTask", String.valueOf(random.nextInt(4) == 0));
        this.columns = Choices.of(
                random,
                List.of(
                        new Named<>("", rows -> rows),
                        new Named<>(
                                "\nselect without tags and at",
                                rows -> rows.select(c -> CELL.copyOf(c)
                                        .tags(none())
                                        .at(POINT.x(c.id).tag(none())))),
                        new Named<>(
                                "\nselect id, kind, k, v and m",
                                rows -> rows.select(c -> CELL.copyOf(c)
                                        .txt(none())
                                        .s(none())
                                        .c(none())
                                        .d(none())
                                        .day(none())
                                        .tags(none())
                                        .at(POINT.x(c.id).tag(none()))))));
    }

    /** A failure comes with the smallest query that still fails. */
    Outcome run() {
        options.forEach(spark.conf()::set);
        Recipe recipe = Recipe.draw(Choices.random(seed));
        Outcome outcome = compared(recipe);
        return outcome.failure().isEmpty() ? outcome : shrunk(recipe, outcome);
    }

    private Outcome shrunk(Recipe recipe, Outcome outcome) {
        for (Recipe smaller : recipe.smaller().toList()) {
            Outcome again = compared(smaller);
            if (again.failure().isPresent()) {
                return shrunk(smaller, again);
            }
        }
        return outcome;
    }

    private Outcome compared(Recipe recipe) {
        Built built = recipe.build(tables);
        Query<CellCols> query = columns.value().apply(built.query());
        boolean ordered = built.order() != Built.Order.NONE;
        Stepwise stepwise = Stepwise.on(spark);
        Optional<Result> expected = untuned(stepwise, query, ordered);
        Set<String> rules = new TreeSet<>();
        Optional<String> sql = expected.flatMap(any -> sqlOf(recipe));
        Optional<String> wrongSql = sql.flatMap(text -> difference(expected.orElseThrow(), text, ordered));
        if (wrongSql.isPresent()) {
            return new Outcome(0, true, rules, Optional.of(failure(wrongSql.get(), built, sql.orElseThrow())));
        }
        Set<List<Object>> seen = new HashSet<>();
        for (int profile = 0; profile <= WRONG_PROFILES + PROFILES_OF_DATASET && expected.isPresent(); profile++) {
            boolean typed = profile <= WRONG_PROFILES;
            String plan = "";
            Optional<String> difference;
            try {
                // A failing column is spared or not by what Spark would broadcast, which the planner must know truly.
                Stepwise runner = profile == 0
                        ? stepwise
                        : stepwise.assuming(new Assumption(new WrongProfile(seed * 31 + profile, recipe.canFail())));
                Prepared<Cell> tuned = typed ? runner.prepare(query) : runner.tune(plainDataset(stepwise, query));
                plan = (typed ? "" : "As a Dataset:\n") + tuned.explain();
                // Running takes far longer than planning, so further profiles run only where they lead to other rules.
                if (!seen.add(List.of(profile == 0, typed, tuned.explain().rules()))) {
                    continue;
                }
                rules.addAll(tuned.explain().rules());
                difference = difference(expected.get(), tuned, ordered);
            } catch (Exception e) {
                difference = Optional.of("it fails only when tuned: " + cause(e));
            }
            if (difference.isPresent()) {
                return new Outcome(
                        seen.size(), sql.isPresent(), rules, Optional.of(failure(difference.get(), built, plan)));
            }
        }
        return new Outcome(seen.size(), sql.isPresent(), rules, Optional.empty());
    }

    private String failure(String difference, Built built, String plan) {
        return String.join(
                "\n",
                "seed " + seed + ": " + difference,
                options.toString(),
                (built.text() + columns.text()).indent(4),
                plan);
    }

    private static String cause(Exception failure) {
        return Throwables.getRootCause(failure).toString().lines().findFirst().orElse("");
    }

    /** Empty where the query holds a part that SQL cannot say. */
    private Optional<String> sqlOf(Recipe recipe) {
        try {
            return Optional.of(columns.value()
                    .apply(recipe.build(tables.asViews()).query())
                    .toSql());
        } catch (QueryException refused) {
            if (!USER_CODE.matcher(refused.toString()).find()) {
                throw refused;
            }
            return Optional.empty();
        }
    }

    private Optional<String> difference(Result expected, String sql, boolean ordered) {
        try {
            Dataset<Row> rows = spark.sql(sql);
            String types = rows.schema().catalogString();
            return types.equals(expected.schema().catalogString())
                    ? difference(expected, texts(rows.as(CELL.encoder()).collectAsList(), ordered))
                            .map(difference -> "in its SQL, " + difference)
                    : Optional.of("its SQL gives " + types + ", but untuned "
                            + expected.schema().catalogString());
        } catch (Exception e) {
            return Optional.of("it fails only as SQL: " + cause(e));
        }
    }

    private Optional<Result> untuned(Stepwise stepwise, Query<CellCols> query, boolean ordered) {
        UNTUNED.forEach(spark.conf()::set);
        try {
            return Optional.of(result(stepwise.prepare(query), ordered));
        } catch (Exception failsAnyway) {
            return Optional.empty();
        } finally {
            UNTUNED.keySet().forEach(spark.conf()::unset);
        }
    }

    private Dataset<Cell> plainDataset(Stepwise stepwise, Query<CellCols> query) {
        spark.conf().set("spark.stepwise.enabled", false);
        try {
            return stepwise.dataset(query);
        } finally {
            spark.conf().unset("spark.stepwise.enabled");
        }
    }

    private static Optional<String> difference(Result expected, Prepared<Cell> tuned, boolean ordered) {
        Result actual = result(tuned, ordered);
        if (tuned.report().steps().stream().allMatch(step -> step.estimated().isEmpty())) {
            return Optional.of("it was not tuned: " + tuned.explain().notes());
        }
        if (!actual.schema().equals(expected.schema())) {
            return Optional.of("its schema is " + actual.schema() + ", but untuned " + expected.schema());
        }
        if (expected.deterministic() && !actual.deterministic()) {
            return Optional.of("it is not deterministic");
        }
        return difference(expected, actual.rows());
    }

    private static Optional<String> difference(Result untuned, List<String> actual) {
        List<String> expected = untuned.rows();
        return IntStream.range(0, Math.max(expected.size(), actual.size()))
                .filter(i -> !row(expected, i).equals(row(actual, i)))
                .mapToObj(i -> "row " + (i + 1) + " of " + actual.size() + " is " + row(actual, i)
                        + ", but untuned, of " + expected.size() + ", " + row(expected, i))
                .findFirst();
    }

    private static String row(List<String> rows, int position) {
        return position < rows.size() ? rows.get(position) : "missing";
    }

    private static Result result(Prepared<Cell> query, boolean ordered) {
        List<String> rows = texts(query.list(), ordered);
        Dataset<Row> frame = query.dataFrame();
        return new Result(frame.schema(), frame.queryExecution().analyzed().deterministic(), rows);
    }

    /** Which of 0.0 and -0.0, or of two collated spellings, stands for a group is left open. */
    private static List<String> texts(List<Cell> cells, boolean ordered) {
        Stream<String> rows = cells.stream()
                .map(cell -> cell.toString()
                        .replace("d=-0.0,", "d=0.0,")
                        .replace("c=X,", "c=x,")
                        .replace("c=Y,", "c=y,"));
        return (ordered ? rows : rows.sorted()).toList();
    }
}
