package dev.stepwise.core.compile;

import static org.apache.spark.sql.functions.when;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.schema.SparkTypes;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;

/** Literals, and conversions that keep a value exactly or fail. */
final class Conversions {
    private Conversions() {}

    static Column literal(Expression.Literal literal) {
        // A cast around each of the thousands of values that an IN may have takes Spark long to analyse.
        if (literal.value() instanceof Long number
                && (literal.type() == Type.Atom.LONG || literal.type() == Type.Atom.INT)) {
            return literal.type() == Type.Atom.INT ? functions.lit(number.intValue()) : functions.lit(number);
        }
        Column value = functions.lit(literal.value());
        boolean typed = literal.value() != null
                && !literal.type().isInteger()
                && !(literal.type() instanceof Type.Decimal)
                && literal.type() != Type.Atom.FLOAT;
        return typed ? value : value.cast(SparkTypes.of(literal.type()));
    }

    static Column fit(Column value, Type from, Type to, String target) {
        if (from instanceof Type.ListOf a && to instanceof Type.ListOf b) {
            return functions.transform(value, element -> fit(element, a.element(), b.element(), target));
        }
        if (from instanceof Type.MapOf a && to instanceof Type.MapOf b) {
            return functions.transform_values(
                    functions.transform_keys(value, (k, v) -> fit(k, a.key(), b.key(), target)),
                    (k, v) -> fit(v, a.value(), b.value(), target));
        }
        if (from instanceof Type.Struct a && to instanceof Type.Struct b) {
            Column[] fields = IntStream.range(0, a.fields().size())
                    .mapToObj(i -> fit(
                                    value.getField(a.fields().get(i).column()),
                                    a.fields().get(i).type(),
                                    b.fields().get(i).type(),
                                    target)
                            .as(b.fields().get(i).column()))
                    .toArray(Column[]::new);
            return when(value.isNotNull(), functions.struct(fields));
        }
        if (SparkTypes.of(from).equals(SparkTypes.of(to))) {
            return value;
        }
        Column converted = value.try_cast(SparkTypes.of(to));
        String message = "does not fit " + target + ", " + (to == Type.Atom.INT ? "an " : "a ") + to;
        if (from instanceof Type.Decimal a && to instanceof Type.Decimal b && a.scale() > b.scale()) {
            converted = when(converted.try_cast(SparkTypes.of(from)).equalTo(value), converted);
            message += "; to drop digits, use round(" + b.scale() + ")";
        } else if (to == Type.Atom.FLOAT) {
            converted = when(
                            functions.abs(value).between(Math.nextUp((double) Float.MAX_VALUE), Double.MAX_VALUE), null)
                    .otherwise(converted);
        }
        return Failures.unlessNull(converted, List.of(value), Failures.raise(value, message));
    }

    /** Tells Spark's schema that a column which fails on null is never null. The constant is never reached. */
    static Column declaredNonNull(Column checked, Type type) {
        DataType spark = SparkTypes.of(type);
        Object constant = type == Type.Atom.DATE
                ? LocalDate.EPOCH
                : type == Type.Atom.INSTANT
                        ? Instant.EPOCH
                        : type == Type.Atom.DATE_TIME
                                ? LocalDate.EPOCH.atStartOfDay()
                                : type == Type.Atom.BINARY ? new byte[0] : spark instanceof StringType ? "" : null;
        if (type instanceof Type.Decimal decimal) {
            return functions.coalesce(checked, functions.lit(BigDecimal.valueOf(0, decimal.scale())));
        }
        return type.isNested()
                ? checked
                : functions.coalesce(
                        checked, constant == null ? functions.lit(0).cast(spark) : functions.lit(constant));
    }
}
