package dev.stepwise.core.compile;

import static java.util.Objects.requireNonNull;

import dev.stepwise.core.QueryException;
import dev.stepwise.core.log.Messages;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.plan.type.NumberTypes;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.schema.ColumnNames;
import dev.stepwise.core.schema.SparkTypes;
import dev.stepwise.core.schema.SparkValues;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The user's own code inside an expression: Java lambdas and Spark columns. */
public final class UserFunctions {
    private UserFunctions() {}

    /** Days and instants cross as numbers, since Spark would otherwise convert them by the JVM's time zone. */
    static Column lambda(Operator.Lambda lambda, Expression call, List<Column> arguments) {
        Operator.Lambda.Body body = reporting(lambda.body(), lambda.site());
        List<Type> types = call.arguments().stream().map(Expression::type).toList();
        Type result = call.type();
        Column[] passed = IntStream.range(0, types.size())
                .mapToObj(i -> (types.get(i) == Type.Atom.DATE
                                ? functions.unix_date(arguments.get(i))
                                : types.get(i) == Type.Atom.INSTANT
                                        ? functions.unix_micros(arguments.get(i))
                                        : arguments.get(i))
                        .as("a" + i))
                .toArray(Column[]::new);
        UDF1<Row, @Nullable Object> function = row -> row.anyNull()
                ? null
                : toSpark(
                        body.apply(IntStream.range(0, row.size())
                                .mapToObj(i -> toJava(row.get(i), types.get(i)))
                                .toList()),
                        result);
        Type carrier = result == Type.Atom.DATE ? Type.Atom.INT : result == Type.Atom.INSTANT ? Type.Atom.LONG : result;
        Column value = functions.udf(function, SparkTypes.of(carrier)).apply(functions.struct(passed));
        return result == Type.Atom.DATE
                ? functions.date_from_unix_date(value)
                : result == Type.Atom.INSTANT ? functions.timestamp_micros(value) : value;
    }

    /** Spark runs a function over a list on the driver, where one that could never reach an executor would pass its tests. */
    private static Operator.Lambda.Body reporting(Operator.Lambda.Body body, String site) {
        try (ObjectOutputStream nowhere = new ObjectOutputStream(OutputStream.nullOutputStream())) {
            nowhere.writeObject(body);
        } catch (IOException e) {
            throw new QueryException(
                    site + ": the function captures a " + e.getMessage()
                            + ", which is not Serializable and so cannot reach the executors",
                    e);
        }
        return values -> {
            try {
                return body.apply(values);
            } catch (RuntimeException e) {
                throw new QueryException(site + ": the function threw " + e, e);
            }
        };
    }

    private static Object toJava(Object value, Type type) {
        if (type == Type.Atom.DATE) {
            return LocalDate.ofEpochDay((Integer) value);
        }
        if (type == Type.Atom.INSTANT) {
            return Instant.EPOCH.plus((Long) value, ChronoUnit.MICROS);
        }
        if (type.isInteger()) {
            return ((Number) value).longValue();
        }
        return type.isFloating()
                ? (Object) ((Number) value).doubleValue()
                : requireNonNull(SparkValues.toJava(value, type, "a lambda's argument"));
    }

    private static @Nullable Object toSpark(@Nullable Object value, Type type) {
        if (value instanceof LocalDate day) {
            return Math.toIntExact(day.toEpochDay());
        }
        if (value instanceof Instant instant) {
            return Math.addExact(Math.multiplyExact(instant.getEpochSecond(), 1_000_000L), instant.getNano() / 1000);
        }
        return SparkValues.toSpark(value, type, "a lambda's result");
    }

    @SuppressWarnings("unchecked")
    static Column sparkColumn(SparkSession spark, Operator.SparkColumn user, Expression call, List<Column> arguments) {
        Function<List<Column>, Column> function = (Function<List<Column>, Column>) user.function();
        DataType actual = analysed(spark, user, call).schema().fields()[1].dataType();
        Type declared = call.type();
        Type found = SparkTypes.flat(actual)
                .filter(type -> NumberTypes.holds(declared, type)
                        || actual.equals(SparkTypes.of(declared))
                        || (type instanceof Type.Decimal && declared instanceof Type.Decimal))
                .orElseThrow(() -> new QueryException(user.site() + ": the Spark column is " + actual.simpleString()
                        + " but is declared " + declared));
        return Conversions.fit(function.apply(arguments), found, declared, "the Spark column at " + user.site());
    }

    /** The column over its arguments alone, after a plain column that an aggregate would conflict with. */
    @SuppressWarnings("unchecked")
    public static Dataset<Row> analysed(SparkSession spark, Operator.SparkColumn user, Expression call) {
        Function<List<Column>, Column> function = (Function<List<Column>, Column>) user.function();
        String[] names = ColumnNames.positional(call.arguments().size());
        StructType schema = new StructType().add("plain", DataTypes.LongType);
        for (int i = 0; i < names.length; i++) {
            schema = schema.add(names[i], SparkTypes.of(call.argument(i).type()));
        }
        try {
            Column column =
                    function.apply(Arrays.stream(names).map(functions::col).toList());
            Dataset<Row> empty = spark.createDataFrame(List.<Row>of(), schema);
            // Generators and window functions are refused in a filter, as they must be here.
            empty.where(column.isNull());
            Dataset<Row> both = empty.select(functions.col("plain"), column);
            // A Connect session analyses only when it is asked for the schema.
            both.schema();
            return both;
        } catch (Exception e) {
            throw new QueryException(
                    user.site() + ": the Spark column is not a function of one row's arguments: "
                            + Messages.firstLine(e),
                    e);
        }
    }
}
