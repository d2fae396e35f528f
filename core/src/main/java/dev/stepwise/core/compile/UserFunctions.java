package dev.stepwise.core.compile;

import static java.util.Objects.requireNonNull;

import dev.stepwise.core.QueryException;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.schema.SparkTypes;
import dev.stepwise.core.schema.SparkValues;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** The user's Java lambdas inside an expression. */
final class UserFunctions {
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
                : toCarrier(
                        body.apply(IntStream.range(0, row.size())
                                .mapToObj(i -> toJava(row.get(i), types.get(i)))
                                .toList()),
                        result);
        return fromCarrier(functions.udf(function, carrier(result)).apply(functions.struct(passed)), result);
    }

    /** The type as which a Java function hands a result to Spark. */
    static DataType carrier(Type result) {
        return SparkTypes.of(
                result == Type.Atom.DATE ? Type.Atom.INT : result == Type.Atom.INSTANT ? Type.Atom.LONG : result);
    }

    static Column fromCarrier(Column value, Type result) {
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
            } catch (QueryException e) {
                throw new QueryException(site + ": " + e.getMessage(), e);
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

    static @Nullable Object toCarrier(@Nullable Object value, Type type) {
        Object checked = SparkValues.toSpark(value, type, "a lambda's result");
        if (checked instanceof LocalDate day) {
            return (int) day.toEpochDay();
        }
        if (checked instanceof Instant instant) {
            return Math.addExact(Math.multiplyExact(instant.getEpochSecond(), 1_000_000L), instant.getNano() / 1000);
        }
        return checked;
    }
}
