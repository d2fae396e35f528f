package dev.stepwise.core.compile;

import static java.util.Objects.requireNonNull;
import static org.apache.spark.sql.functions.lit;

import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Aggregation;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.plan.expr.Ranking;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.plan.expr.SortKey;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.schema.SparkTypes;
import dev.stepwise.core.session.SessionOptions;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

/** Turns expressions into Spark columns. */
public final class ExpressionCompiler {
    private final SparkSession spark;
    private final String where;
    private final Function<Slot, Column> slots;
    private final Function<Step, Dataset<Row>> subqueries;
    private final Arithmetic arithmetic;

    /** Spark calls a Java function once for all the places that have the very same column, such as the fields of its result. */
    private final Map<Expression, Column> javaCalls = new HashMap<>();

    ExpressionCompiler(
            SparkSession spark, String where, Function<Slot, Column> slots, Function<Step, Dataset<Row>> subqueries) {
        this.spark = spark;
        this.where = where;
        this.slots = slots;
        this.subqueries = subqueries;
        this.arithmetic =
                new Arithmetic(SessionOptions.isTrue(spark.conf().get("spark.sql.ansi.enabled")), where, this::compile);
    }

    /** For expressions without subqueries. {@code where} begins the message of a failure. */
    public static ExpressionCompiler of(SparkSession spark, String where, Function<Slot, Column> slots) {
        return new ExpressionCompiler(spark, where, slots, plan -> {
            throw new IllegalArgumentException("a subquery needs its plan compiled");
        });
    }

    /** For an expression without subqueries. */
    public static Column compile(SparkSession spark, Expression expression, Function<Slot, Column> slots) {
        return of(spark, "the pre-pass", slots).compile(expression);
    }

    public Column compile(Expression expression) {
        if (expression instanceof Expression.Ref ref) {
            return slots.apply(ref.slot());
        }
        if (expression instanceof Expression.Literal literal) {
            return Conversions.literal(literal);
        }
        if (expression instanceof Expression.Subquery subquery) {
            Dataset<Row> rows = subqueries.apply(subquery.plan());
            return subquery.exists() ? rows.exists() : rows.scalar();
        }
        Operator operator = ((Expression.Apply) expression).operator();
        if (operator instanceof Scalar scalar && scalar.isArithmetic()) {
            return arithmetic.compile(scalar, expression);
        }
        List<Column> arguments = compile(expression.arguments());
        if (operator instanceof Scalar scalar) {
            return scalar == Scalar.PARSE_TIME || scalar == Scalar.FORMAT_TIME
                    ? javaCalls.computeIfAbsent(expression, call -> scalar(scalar, arguments, call))
                    : scalar(scalar, arguments, expression);
        }
        if (operator instanceof Operator.Checked checked) {
            return Failures.unlessNull(
                    arguments.get(0), arguments.subList(1, arguments.size()), Failures.raise(checked.message()));
        }
        if (operator instanceof Operator.Fit fit) {
            return Conversions.fit(arguments.get(0), expression.argument(0).type(), expression.type(), fit.target());
        }
        if (operator instanceof Operator.FieldOf of) {
            return arguments.get(0).getField(of.field().column());
        }
        if (operator instanceof Operator.AmongKeys among) {
            return HotKeys.among(
                    among,
                    arguments,
                    expression.arguments().stream().map(Expression::type).toList());
        }
        if (operator instanceof Operator.KeyHash) {
            return function("xxhash64", arguments);
        }
        if (operator instanceof Operator.JsonFields fields) {
            return function(
                    Operator.JsonFields.FUNCTION,
                    Plans.concat(
                            arguments,
                            fields.paths().stream().map(functions::lit).toList()));
        }
        if (operator instanceof Operator.Position) {
            return function(Operator.Position.FUNCTION, arguments);
        }
        if (operator instanceof Operator.Attempt) {
            return function(Operator.Attempt.FUNCTION, arguments);
        }
        if (operator instanceof Operator.Bin bin) {
            return new BinFunction(bin.axis(), bin.bins()).of(arguments.get(0));
        }
        if (operator instanceof Operator.OfSpark own) {
            return ((SparkParts.Call) own.template()).of(arguments);
        }
        if (operator instanceof Operator.Lambda lambda) {
            return javaCalls.computeIfAbsent(expression, call -> UserFunctions.lambda(lambda, call, arguments));
        }
        if (operator instanceof Operator.SparkColumn column) {
            return SparkColumns.compile(spark, column, expression, arguments, same -> same);
        }
        if (operator instanceof Operator.ForEach each) {
            return forEach(each, arguments);
        }
        throw new IllegalArgumentException(operator + " is not a function of one row");
    }

    private Column forEach(Operator.ForEach each, List<Column> arguments) {
        scala.Function1<Column, Column> body = element -> of(spark, where, slot -> {
                    int position = each.parameters().indexOf(slot);
                    return position == 0 ? element : arguments.get(position);
                })
                .compile(each.body());
        return switch (each.gives()) {
            case VALUES -> functions.transform(arguments.get(0), body);
            case MATCHES -> functions.filter(arguments.get(0), body);
            case ANY_MATCH -> functions.exists(arguments.get(0), body);
        };
    }

    List<Column> compile(List<Expression> expressions) {
        return expressions.stream().map(this::compile).toList();
    }

    /** An aggregate or a ranking; {@code over} attaches the window, if there is one. */
    public Column call(Expression call, UnaryOperator<Column> over) {
        List<Column> arguments = compile(call.arguments());
        Column first = arguments.isEmpty() ? lit(1) : arguments.get(0);
        Operator operator = ((Expression.Apply) call).operator();
        if (operator instanceof Ranking) {
            return over.apply(function(operator.toString(), arguments));
        }
        if (operator instanceof Operator.OfSpark own) {
            return over.apply(((SparkParts.Call) own.template()).of(arguments));
        }
        if (operator instanceof Operator.SparkColumn column) {
            return SparkColumns.compile(spark, column, call, arguments, over);
        }
        if (operator instanceof Operator.InIntegers integers) {
            return arithmetic.inIntegers(integers.total(), first, call.type());
        }
        return switch ((Aggregation) operator) {
            case SUM -> arithmetic.total("sum", first, call.type(), over);
            case AVG -> arithmetic.total("avg", first, call.type(), over);
            case COUNT -> over.apply(functions.count(first));
            case COUNT_DISTINCT -> functions.count_distinct(first);
            case MIN_BY, MAX_BY -> over.apply(function(operator.toString(), List.of(arguments.get(1), first)));
            default -> over.apply(function(operator.toString(), arguments));
        };
    }

    private static Column scalar(Scalar operator, List<Column> arguments, Expression call) {
        Type type = call.type();
        Column first = arguments.isEmpty() ? lit(null) : arguments.get(0);
        return switch (operator) {
            case CAST -> first.cast(SparkTypes.of(type));
            case TRY_CAST -> first.try_cast(SparkTypes.of(type));

            case CASE -> choice(arguments);
            // The cast sheds the tags that the fields would inherit.
            case STRUCT ->
                functions
                        .struct(IntStream.range(0, arguments.size())
                                .mapToObj(i -> arguments
                                        .get(i)
                                        .as(((Type.Struct) type).fields().get(i).column()))
                                .toArray(Column[]::new))
                        .cast(SparkTypes.of(type));
            case ADD_SECONDS -> functions.timestamp_add("SECOND", arguments.get(1), first);
            // Spark's own casts between instants and local times go through the session's zone. These do not.
            case AT_ZONE -> {
                Column inUtc = functions.timestamp_add(
                        "MICROSECOND", functions.unix_micros(first), lit(LocalDate.EPOCH.atStartOfDay()));
                // Spark looks both zones up for each row.
                yield Stream.of("Z", "UTC").map(Expressions::literal).anyMatch(call.argument(1)::equals)
                        ? inUtc
                        : functions.convert_timezone(lit("UTC"), arguments.get(1), inUtc);
            }
            case TO_INSTANT ->
                functions.make_timestamp_ltz(
                        functions.year(first),
                        functions.month(first),
                        functions.dayofmonth(first),
                        functions.hour(first),
                        functions.minute(first),
                        functions.date_part(lit("SECOND"), first),
                        arguments.get(1));
            case PARSE_TIME -> TimePatterns.parse(first, text(call.argument(1)), type);
            case FORMAT_TIME ->
                arguments.size() == 2
                        ? TimePatterns.format(first, text(call.argument(1)))
                        : TimePatterns.format(first, text(call.argument(1)), ZoneId.of(text(call.argument(2))));
            case LIST_ZIP -> function(operator.sql(), arguments).cast(SparkTypes.of(type));
            default -> function(operator.sql(), arguments);
        };
    }

    private static String text(Expression constant) {
        return (String) requireNonNull(((Expression.Literal) constant).value());
    }

    private static Column choice(List<Column> arguments) {
        Column choice = functions.when(arguments.get(0), arguments.get(1));
        for (int i = 2; i + 1 < arguments.size(); i += 2) {
            choice = choice.when(arguments.get(i), arguments.get(i + 1));
        }
        return choice.otherwise(arguments.get(arguments.size() - 1));
    }

    static Column function(String name, List<Column> arguments) {
        return functions.call_function("`" + name.toLowerCase(Locale.ROOT) + "`", arguments.toArray(Column[]::new));
    }

    public static Column ordered(Column value, SortKey.Direction direction) {
        if (direction.ascending()) {
            return direction.nullsFirst() ? value.asc_nulls_first() : value.asc_nulls_last();
        }
        return direction.nullsFirst() ? value.desc_nulls_first() : value.desc_nulls_last();
    }

    Column[] order(List<SortKey> keys) {
        return keys.stream()
                .map(key -> ordered(compile(key.value()), key.direction()))
                .toArray(Column[]::new);
    }
}
