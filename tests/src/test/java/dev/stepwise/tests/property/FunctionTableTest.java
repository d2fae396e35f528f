package dev.stepwise.tests.property;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import dev.stepwise.core.plan.expr.Determinism;
import dev.stepwise.core.plan.expr.FunctionTable;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.session.Scala;
import dev.stepwise.core.spark.ExpressionTraits;
import dev.stepwise.core.spark.Trees;
import dev.stepwise.testkit.LocalSpark;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry$;
import org.apache.spark.sql.catalyst.expressions.BindReferences;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.RuntimeReplaceable;
import org.apache.spark.sql.catalyst.expressions.TruncDate;
import org.apache.spark.sql.catalyst.expressions.codegen.GenerateMutableProjection;
import org.apache.spark.sql.catalyst.expressions.package$;
import org.apache.spark.sql.catalyst.optimizer.ConstantFolding;
import org.apache.spark.sql.catalyst.optimizer.ReplaceExpressions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import scala.runtime.BoxedUnit;

/** Checks what the table says against Spark, by evaluating every entry on edge values. The calls are made from the examples in Spark's registry. */
@Tag("every-spark")
@ExtendWith(LocalSpark.class)
class FunctionTableTest {
    private static final Pattern EXAMPLE = Pattern.compile("(?s)> (SELECT .*?);\\s*\n");
    private static final int LARGEST_RESULT = 1_000_000;
    private static final Set<String> ONLY_IN_SPARK_4_0 = Set.of("TimeAdd");

    /** What no example shows. */
    private static final String FURTHER_CALLS = """
            SELECT 'a' LIKE ANY ('a%', '_'), 'a' LIKE 'a!%' ESCAPE '!', regexp_replace('a', '(a)', '$1\\\\$'), lpad(x'01', 3, x'02'), rpad(x'01', 3, x'02'),
              floor(1.5, 1), ceil(1.5, 1), array(named_struct('a', 1, 'b', 'b')).a, named_struct('a', 1, 'b', 'b').a, map(1, 'a')[1], 'a' COLLATE UNICODE,
              try_element_at(array(1), 1), date_format(t, 'yyyy-MM-dd HH:mm:ss.SSS'), unix_timestamp(t), to_unix_timestamp(t), try_mod(3, 2),
              extract(YEAROFWEEK FROM d), extract(SECOND FROM t), timestampadd(DAY, 1, t), timestampdiff(DAY, t, t), t - t, d - d, t + ym, t + dt, d + ym,
              d + make_interval(1), ym * 2, dt * 2, ym / 2, dt / 2, extract(YEAR FROM ym), extract(MONTH FROM ym), extract(DAY FROM dt),
              extract(HOUR FROM dt), extract(MINUTE FROM dt), extract(SECOND FROM dt), aes_encrypt('a', '0000111122223333'),
              aes_encrypt('a', '0000111122223333', 'ECB'), aes_encrypt('a', '0000111122223333', 'GCM', 'DEFAULT', x'000000000000000000000000')
            FROM VALUES (DATE'2026-01-01', TIMESTAMP'2026-01-01', INTERVAL '1-1' YEAR TO MONTH, INTERVAL '1 1:1:1' DAY TO SECOND) AS v(d, t, ym, dt)""";

    private final SparkSession spark;
    private final Set<String> exercised = new HashSet<>();
    private final Map<String, String> faults = new TreeMap<>();

    FunctionTableTest(SparkSession spark) {
        this.spark = spark;
    }

    /** Some functions read the active session's options when they are made or evaluated. */
    @BeforeEach
    void activateSession() {
        SparkSession.setActiveSession(spark);
    }

    @AfterEach
    void restoreSession() {
        SparkSession.setActiveSession(SparkSession.getDefaultSession().get());
    }

    @Test
    @Tag("long")
    void everyEntryHoldsOnEdgeValues() {
        spark.conf().set("spark.sql.session.timeZone", "America/Los_Angeles");
        CallVariants calls = new CallVariants();
        for (boolean ansi : List.of(true, false)) {
            spark.conf().set("spark.sql.ansi.enabled", ansi);
            List<Expression> known = Stream.concat(
                            Stream.concat(
                                    nodes(analysed(FURTHER_CALLS)).stream(),
                                    examples().values().stream().flatMap(List::stream)),
                            CallVariants.ofTheOptimiser())
                    .filter(node -> FunctionTable.functions().contains(ExpressionTraits.function(node)))
                    .toList();
            List<Expression> safe = new ArrayList<>();
            known.stream().flatMap(calls::newVariants).forEach(call -> {
                if (interpret(call)) {
                    safe.add(call);
                }
            });
            known.stream().filter(ExpressionTraits::canExplode).forEach(this::evaluateAsItIs);
            List<Expression> compiled =
                    safe.stream().filter(calls::isWorthCompiling).toList();
            assertThat(compiled).as("safe calls over columns").hasSizeGreaterThan(300);
            Lists.partition(compiled, 40).forEach(this::generate);
            aggregate();
        }

        assertThat(faults.values()).isEmpty();
        assertThat(FunctionTable.functions().stream()
                        .filter(function -> !exercised.contains(function) && exists(function)))
                .as("entries that were not evaluated")
                .isEmpty();
    }

    /** On the version that Stepwise is built against, a name that Spark lacks is a slip. */
    private boolean exists(String function) {
        return spark.version().startsWith("4.3")
                ? !ONLY_IN_SPARK_4_0.contains(function)
                : Stream.of("", "aggregate/")
                        .anyMatch(folder -> Literal.class.getResource(folder + function + ".class") != null
                                && !isShorthand(folder.replace('/', '.') + function));
    }

    private static boolean isShorthand(String name) {
        try {
            return RuntimeReplaceable.class.isAssignableFrom(
                    Class.forName(Literal.class.getPackageName() + "." + name));
        } catch (ClassNotFoundException e) {
            throw new AssertionError(e);
        }
    }

    /** Gives whether the call is said to be safe, and is so on all rows. One that can fail is tried on fewer. */
    private boolean interpret(Expression call) {
        boolean safe = !ExpressionTraits.canFail(call);
        boolean certain = ExpressionTraits.determinism(call) == Determinism.CERTAIN;
        Predicate<InternalRow> explosive = ExpressionTraits.explosiveRows(call);
        List<InternalRow> rows = EdgeValues.rowsFor(CallVariants.columns(call));
        int stride = rows.size() / 16 + 1;
        boolean everywhere = true;
        boolean evaluated = false;
        for (int i = 0; i < rows.size(); i += safe ? 1 : stride) {
            InternalRow row = rows.get(i);
            if (explosive.test(row)) {
                everywhere = false;
                continue;
            }
            try {
                // A map's builder keeps the keys of a row that failed.
                Object value = (safe ? call : call.freshCopyIfContainsStatefulExpression()).eval(row);
                if (size(value) > LARGEST_RESULT) {
                    fault("explodes", call, row);
                } else if (certain
                        && i % stride == 0
                        && !shown(value, call)
                                .equals(shown(
                                        call.freshCopyIfContainsStatefulExpression()
                                                .eval(row),
                                        call))) {
                    fault("is not deterministic", call, row);
                }
                evaluated = true;
            } catch (Exception | AssertionError | StackOverflowError e) {
                if (safe) {
                    fault("throws " + e.getClass().getSimpleName(), call, row);
                    return false;
                }
            } catch (OutOfMemoryError e) {
                fault("explodes", call, row);
                return false;
            }
        }
        if (evaluated) {
            nodes(call).forEach(node -> exercised.add(ExpressionTraits.function(node)));
        }
        return safe && everywhere;
    }

    /** Some functions are never trusted with an edge value, but Spark's own examples are harmless. */
    private void evaluateAsItIs(Expression example) {
        try {
            Object first = shown(example.eval(null), example);
            if (ExpressionTraits.determinism(example) == Determinism.CERTAIN) {
                assertThat(shown(example.eval(null), example)).as("%s", example).isEqualTo(first);
            }
            exercised.add(ExpressionTraits.function(example));
        } catch (Exception needsAQuery) {
            // Another example has to exercise its entry.
        }
    }

    private void generate(List<Expression> calls) {
        InternalRow at = EdgeValues.ROWS.get(0);
        try {
            var projection = GenerateMutableProjection.generate(Scala.seq(calls), false);
            projection.initialize(0);
            for (InternalRow row : EdgeValues.ROWS) {
                at = row;
                projection.apply(row);
            }
        } catch (Exception e) {
            if (calls.size() == 1) {
                fault("throws " + e.getClass().getSimpleName() + " in generated code", calls.get(0), at);
            } else {
                Lists.partition(calls, (calls.size() + 1) / 2).forEach(this::generate);
            }
        }
    }

    private void fault(String what, Expression call, InternalRow row) {
        String function = ExpressionTraits.function(call);
        faults.putIfAbsent(
                function + what,
                "%s %s: %s of %s"
                        .formatted(
                                function,
                                what,
                                call.dataType().simpleString(),
                                Scala.list(call.children()).stream()
                                        .map(operand -> operand.dataType().simpleString()
                                                + " %.30s".formatted(operand.eval(row)))
                                        .toList()));
    }

    private static int size(Object value) {
        return value instanceof UTF8String text
                ? text.numBytes()
                : value instanceof byte[] bytes
                        ? bytes.length
                        : value instanceof ArrayData list ? list.numElements() : 0;
    }

    private static Object shown(Object value, Expression call) {
        return value instanceof byte[] bytes
                ? Arrays.toString(bytes)
                : value instanceof MapData || value instanceof ArrayData || value instanceof InternalRow
                        ? new Literal(value, call.dataType()).toString()
                        : Arrays.asList(value);
    }

    /** Aggregates and windows need a query. Each group has two edge values, and a call that is deterministic gives the same in either order. */
    private void aggregate() {
        String pairs = """
                WITH e AS (SELECT * FROM VALUES (0, 0L, 0D, 0BD), (1, 9223372036854775807L, 1.7e308, %s), (2, -9223372036854775808L, double('NaN'), -1),
                  (3, 1L, double('-inf'), 1), (4, null, null, null) AS v(i, n, x, d))
                SELECT /*+ COALESCE(1) */ a.i * 5 + b.i AS g, inline(%%s(array(struct(a.*), struct(b.*)))) FROM e a, e b""".formatted("9".repeat(38));
        List<String> calls = Stream.concat(
                        Stream.of("n", "x", "d")
                                .flatMap(column -> Stream.of(
                                                "count(?)",
                                                "min(?)",
                                                "max(?)",
                                                "approx_count_distinct(?)",
                                                "stddev(?)",
                                                "stddev_pop(?)",
                                                "variance(?)",
                                                "var_pop(?)",
                                                "covar_samp(?, i)",
                                                "covar_pop(?, i)",
                                                "sum(?)",
                                                "avg(?)",
                                                "try_sum(?)",
                                                "try_avg(?)",
                                                "first(?)",
                                                "last(?)",
                                                "min_by(i, ?)",
                                                "max_by(i, ?)",
                                                "collect_list(?)",
                                                "collect_set(?)",
                                                "percentile(?, 0.5)",
                                                "percentile_approx(?, 0.5)")
                                        .map(call -> call.replace("?", column))),
                        Stream.of("bit_and(n)", "bit_or(n)", "bit_xor(n)", "try_sum(nullif(n, 1))"))
                .toList();
        Dataset<Row> forwards = spark.sql(pairs.formatted("")), backwards = spark.sql(pairs.formatted("reverse"));
        forwards.createOrReplaceTempView("forwards");
        backwards.createOrReplaceTempView("backwards");
        var analysed = analysed("SELECT " + String.join(", ", calls) + " FROM forwards")
                .expressions();
        List<Integer> safe = IntStream.range(0, calls.size())
                .filter(i -> !ExpressionTraits.canFail(analysed.apply(i)))
                .boxed()
                .toList();
        String select = "SELECT g, " + safe.stream().map(calls::get).collect(joining(", "))
                + ", max(1) FROM %s GROUP BY g ORDER BY g";
        List<Row> one = run(select.formatted("forwards"));
        List<Row> other = run(select.formatted("backwards"));
        for (int c = 0; c < safe.size(); c++) {
            Expression call = analysed.apply(safe.get(c));
            int column = c + 1;
            if (ExpressionTraits.determinism(call) == Determinism.CERTAIN
                    && !call.dataType().typeName().equals("double")) {
                assertThat(other.stream().map(row -> row.get(column)))
                        .as("%s", call)
                        .isEqualTo(one.stream().map(row -> row.get(column)).toList());
            }
        }
        run("SELECT corr(id, -id) FROM range(0, 3, 1, 1)");
        run("""
                SELECT row_number() OVER w, rank() OVER w, dense_rank() OVER w, percent_rank() OVER w, cume_dist() OVER w, ntile(3) OVER w, lag(d) OVER w,
                  lead(d) OVER w, nth_value(d, 2) OVER w, max(d) OVER (PARTITION BY g) FROM forwards WINDOW w AS (PARTITION BY g ORDER BY n)""");
    }

    private List<Row> run(String sql) {
        nodes(analysed(sql)).forEach(node -> exercised.add(ExpressionTraits.function(node)));
        return spark.sql(sql).collectAsList();
    }

    private LogicalPlan analysed(String sql) {
        return ReplaceExpressions.apply(spark.sql(sql).queryExecution().analyzed());
    }

    /** By function. Some examples need an option that is off, or a table. */
    private Map<String, List<Expression>> examples(Predicate<String> wanted) {
        var registry = FunctionRegistry$.MODULE$.builtin();
        Map<String, List<Expression>> examples = new HashMap<>();
        for (var function : Scala.list(registry.listFunction())) {
            if (wanted.test(function.funcName())) {
                examples.put(
                        function.funcName(),
                        EXAMPLE.matcher(registry.lookupFunction(function).get().getExamples())
                                .results()
                                .limit(2)
                                .flatMap(example -> {
                                    try {
                                        return nodes(analysed(example.group(1))).stream();
                                    } catch (Exception unavailable) {
                                        return Stream.empty();
                                    }
                                })
                                .toList());
            }
        }
        return examples;
    }

    private Map<String, List<Expression>> examples() {
        return new TreeMap<>(examples(name -> !name.matches("(kll|theta|tuple|hll|st|approx_top)_.*")));
    }

    private static List<Expression> nodes(LogicalPlan plan) {
        return Trees.nodes(plan)
                .flatMap(node -> Scala.list(node.expressions()).stream())
                .flatMap(value -> nodes(value).stream())
                .toList();
    }

    private static List<Expression> nodes(Expression value) {
        List<Expression> nodes = new ArrayList<>();
        value.foreach(node -> {
            nodes.add(node);
            return BoxedUnit.UNIT;
        });
        return nodes;
    }

    @Test
    void aTypedOperatorGoesByTheEntryOfTheFunctionThatItIsCompiledTo() {
        // These are compiled to more than a call, or their operands are of a special form.
        Set<Scalar> apart = Set.of(
                Scalar.SPLIT,
                Scalar.MAP_GET,
                Scalar.TRY_CAST,
                Scalar.ADD_SECONDS,
                Scalar.AT_ZONE,
                Scalar.TO_INSTANT,
                Scalar.PARSE_TIME,
                Scalar.FORMAT_TIME);
        var examples = examples(name ->
                Stream.of(Scalar.values()).anyMatch(scalar -> scalar.sql().equals(name)));

        assertThat(Stream.of(Scalar.values())).allSatisfy(scalar -> {
            assertThat(FunctionTable.functions()).contains(scalar.function());
            if (!apart.contains(scalar) && scalar != Scalar.CASE) {
                assertThat(examples.get(scalar.sql()).stream().map(ExpressionTraits::function))
                        .contains(scalar.function());
            }
        });
    }

    @Test
    void aCallThatThrowsOnlyInALegacyModeCanFailThere() {
        spark.conf().set("spark.sql.ansi.enabled", false);
        spark.conf().set("spark.sql.legacy.timeParserPolicy", "legacy");
        LogicalPlan calls = analysed(
                "SELECT CAST(s AS decimal(9, 2)), date_format(t, 'yyyy'), from_unixtime(1L) FROM VALUES ('1', TIMESTAMP'2026-01-01') AS v(s, t)");

        assertThat(Scala.list(calls.expressions())).hasSize(3).allMatch(ExpressionTraits::canFail);
    }

    @ParameterizedTest
    @ValueSource(strings = {"week", "month", "year"})
    void theFarthestDatesCanBeTruncated(String unit) {
        for (int day : List.of(Integer.MIN_VALUE, Integer.MAX_VALUE)) {
            Expression call =
                    new TruncDate(new Literal(day, DataTypes.DateType), Literal.create(unit, DataTypes.StringType));

            assertThat(call.eval(null)).isNotNull();
        }
    }

    @ParameterizedTest
    @CsvSource({"3, 3, 3, false", "300, 3, 3, true", "3, 300, 3, true", "3, 3, 300, true"})
    void aLambdaIsRefusedOnlyOnLongListsAndTexts(int elements, int each, int sought, boolean refused) {
        LogicalPlan plan = analysed("SELECT exists(l, x -> contains(x, s)) FROM VALUES (array('a'), 'a') AS v(l, s)");
        Expression bound = BindReferences.bindReference(
                plan.expressions().head(),
                package$.MODULE$.AttributeSeq(plan.children().head().output()),
                false);
        Object[] texts =
                Collections.nCopies(elements, UTF8String.blankString(each)).toArray();
        InternalRow row =
                new GenericInternalRow(new Object[] {new GenericArrayData(texts), UTF8String.blankString(sought)});

        assertThat(ExpressionTraits.explosiveRows(bound).test(row)).isEqualTo(refused);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            year(t) + 0D, to_date(t), datediff(t, t), md5(s), sha2(s, 256), split(s, ',\\\\s*') | false | CERTAIN | false
            try_cast(s AS int), regexp_replace(s, '(a)', '$1'), get_json_object(s, '$.a'), n % 7, nvl(s, 'a') | false | CERTAIN | false
            n * 2, cast(s AS int), pmod(d, 360), split(s, '('), regexp_replace(s, 'a', '$1'), s LIKE 'a!b' ESCAPE '!' | true | CERTAIN | false
            sequence(1, n), repeat(s, n), lpad(s, n), s RLIKE '(a+)+b', s RLIKE s, format_string('%9s', s) | true | CERTAIN | true
            s LIKE '%a%a%a%a%a%b', s RLIKE 'a*a*a*a*b'      | false | CERTAIN | true
            try_cast(s AS decimal(9, 2)), trunc(t, 'quarter'), trunc(t, s) | true | CERTAIN | false
            trunc(t, 'week'), trunc(t, 'MM'), trunc(t, 'year'), date_format(t, 'yyyy-MM') | false | CERTAIN | false
            exists(array(s), x -> contains(x, 'a')), transform(array(s), x -> split(x, ',')) | false | CERTAIN | false
            exists(array(s), x -> exists(array(s), y -> x = y)), transform(array(s), x -> replace(replace(x, 'a', x), 'a', x)) | false | CERTAIN | true
            aes_encrypt(s, s), aes_encrypt(s, s, 'CBC')    | true  | CLAIMED | false
            aes_encrypt(s, s, 'ECB')                       | true  | CERTAIN | false
            sentences(s)                                   | true  | CLAIMED | true
            rand()                                         | true  | NONE    | true
            uuid(), length(uuid())                         | true  | UNSEEDED | true
            monotonically_increasing_id()                  | true  | ROW_ID  | true
            """)
    void knowsEverydayCalls(String calls, boolean fails, Determinism determinism, boolean explodes) {
        spark.conf().set("spark.sql.ansi.enabled", true);
        LogicalPlan written = spark.sql(
                        "SELECT " + calls + " FROM VALUES ('a', 1, 10BD, TIMESTAMP'2026-01-01') AS v(s, n, d, t)")
                .queryExecution()
                .analyzed();

        assertThat(Scala.list(
                        ConstantFolding.apply(ReplaceExpressions.apply(written)).expressions()))
                .allSatisfy(call -> {
                    assertThat(ExpressionTraits.canFail(call))
                            .as("%s fails", call)
                            .isEqualTo(fails);
                    assertThat(ExpressionTraits.determinism(call))
                            .as("%s", call)
                            .isEqualTo(determinism);
                    assertThat(ExpressionTraits.canExplode(call))
                            .as("%s explodes", call)
                            .isEqualTo(explodes);
                });
        assertThat(Scala.list(written.expressions()))
                .allMatch(call ->
                        determinism == Determinism.CERTAIN || ExpressionTraits.determinism(call) == determinism);
    }
}
