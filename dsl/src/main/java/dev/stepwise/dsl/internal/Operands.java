package dev.stepwise.dsl.internal;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.type.NumberTypes;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.plan.type.Type.Atom;
import dev.stepwise.core.schema.SparkValues;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Makes literals, and brings the operands of one operator to one type. */
public final class Operands {
    private Operands() {}

    public static Expression literal(@Nullable Object value) {
        if (value == null) {
            return CallSite.mistake(Atom.NULL, "null is no value to compare or compute with; use isNull() or none()");
        }
        if (value instanceof BigInteger whole) {
            return literal(new BigDecimal(whole));
        }
        if (value instanceof BigDecimal number) {
            int scale = Math.max(0, number.scale());
            long digits = Math.max(scale, (long) number.precision() - number.scale() + scale);
            return digits > Type.Decimal.MAX_PRECISION
                    ? CallSite.mistake(NumberTypes.GENERAL, "the decimal " + number + " has more than 38 digits")
                    : new Expression.Literal(
                            number.setScale(scale, RoundingMode.UNNECESSARY), new Type.Decimal((int) digits, scale));
        }
        if (value instanceof Enum<?> constant) {
            return new Expression.Literal(constant.name(), new Type.Enumeration(constant.getDeclaringClass()));
        }
        if (value instanceof Number number) {
            return value instanceof Double || value instanceof Float
                    ? new Expression.Literal(number.doubleValue(), Atom.DOUBLE)
                    : Expressions.literal(number.longValue());
        }
        if (value instanceof List<?> list) {
            List<Expression> elements =
                    unified(list.stream().map(Operands::literal).toList());
            return Scalar.LIST.of(
                    new Type.ListOf(
                            elements.isEmpty() ? Atom.NULL : elements.get(0).type(), false),
                    elements);
        }
        if (!SparkValues.isInRange(value)) {
            return CallSite.mistake(
                    JavaTypes.of(value.getClass()).orElseThrow(),
                    value + " is outside the times that Spark can hold; for an open end, use null or the year 9999");
        }
        return JavaTypes.of(value.getClass())
                .<Expression>map(type -> new Expression.Literal(
                        value instanceof byte[] bytes
                                ? bytes.clone()
                                : value instanceof UUID ? value.toString() : value,
                        type))
                .orElseGet(() ->
                        CallSite.mistake(Atom.NULL, "a " + value.getClass().getSimpleName() + " cannot be a literal"));
    }

    /** For values that may each be the result. */
    public static List<Expression> unified(List<Expression> values) {
        Type common = values.stream()
                .map(Expression::type)
                .reduce(NumberTypes::common)
                .orElse(Atom.NULL);
        return values.stream()
                .map(value -> retyped(value, common)
                        .orElseGet(() -> Expressions.fit(value, common, "the common type of its alternatives")))
                .toList();
    }

    /** A literal takes the other side's type where it can, so that a column stays bare and its filter is pushed. */
    public static Expression compare(Scalar operator, List<Expression> given) {
        List<Expression> operands = ofOneKind(given);
        Type type = operands.stream()
                .filter(operand -> !(operand instanceof Expression.Literal))
                .findFirst()
                .orElse(operands.get(0))
                .type();
        List<Expression> narrowed = operands.stream()
                .map(operand -> retyped(operand, type).orElse(operand))
                .toList();
        return operator.of(Atom.BOOLEAN, type instanceof Type.Decimal ? narrowed : unified(narrowed));
    }

    /** As in SQL, numbers beside a floating one become doubles, and whole numbers beside a decimal become decimals. */
    private static List<Expression> ofOneKind(List<Expression> operands) {
        boolean floating = operands.stream().anyMatch(operand -> operand.type().isFloating());
        if (!floating && operands.stream().noneMatch(operand -> operand.type() instanceof Type.Decimal)) {
            return operands;
        }
        return operands.stream()
                .map(operand -> {
                    if (!operand.type().isInteger() && !(floating && operand.type() instanceof Type.Decimal)) {
                        return operand;
                    }
                    if (operand instanceof Expression.Literal literal && literal.value() instanceof Number number) {
                        return floating
                                ? literal(number.doubleValue())
                                : literal(BigDecimal.valueOf(number.longValue()));
                    }
                    return widened(operand, floating ? Atom.DOUBLE : NumberTypes.asDecimal(operand.type()));
                })
                .toList();
    }

    private static Optional<Expression> retyped(Expression operand, Type type) {
        if (!(operand instanceof Expression.Literal literal)) {
            return Optional.empty();
        }
        if (literal.value() instanceof BigDecimal number && type instanceof Type.Decimal decimal) {
            return decimal.exactly(number).map(exact -> new Expression.Literal(exact, type));
        }
        boolean fits = literal.value() instanceof Long n
                && (type == Atom.LONG
                        || (type == Atom.INT && n == n.intValue())
                        || (type == Atom.SHORT && n == n.shortValue())
                        || (type == Atom.BYTE && n == n.byteValue()));
        return fits ? Optional.of(new Expression.Literal(literal.value(), type)) : Optional.empty();
    }

    /** Integers compute in 64 bits and floats in double precision; an integer beside a decimal becomes one, and any number beside a float a double. */
    public static Expression arithmetic(Scalar operator, Expression a, Expression b) {
        boolean floating = a.type().isFloating() || b.type().isFloating();
        if (floating || !(a.type() instanceof Type.Decimal || b.type() instanceof Type.Decimal)) {
            Type type = operator == Scalar.DIVIDE || floating ? Atom.DOUBLE : Atom.LONG;
            return operator.of(type, widened(a, type), widened(b, type));
        }
        Type.Decimal x = NumberTypes.asDecimal(a.type());
        Type.Decimal y = NumberTypes.asDecimal(b.type());
        Type type = operator == Scalar.DIVIDE
                ? NumberTypes.quotient(x, y)
                : NumberTypes.boundedExactly(
                        operator == Scalar.TIMES ? NumberTypes.unboundedProduct(x, y) : NumberTypes.unboundedSum(x, y),
                        x,
                        y);
        return operator.of(type, widened(a, x), widened(b, y));
    }

    /** A decimal quotient, rounded half up to the scale. */
    public static Expression quotient(Expression a, Expression b, int scale) {
        Type.Decimal x = NumberTypes.asDecimal(a.type());
        Type.Decimal y = NumberTypes.asDecimal(b.type());
        if (b.type().isFloating()) {
            return CallSite.mistake(
                    x,
                    "a quotient with a scale needs a whole or decimal divisor; convert it with toDec(precision, scale)");
        }
        if (scale < 0 || scale > Type.Decimal.MAX_PRECISION) {
            return CallSite.mistake(x, "a scale must be from 0 to 38, not " + scale);
        }
        return Scalar.DIVIDE_TO_SCALE.of(
                new Type.Decimal(
                        Math.min(Type.Decimal.MAX_PRECISION, x.integerDigits() + y.scale() + 1 + scale), scale),
                widened(a, x),
                widened(b, y));
    }

    /** For a parameter that Spark takes as an int. */
    public static Expression narrowed(Expression value, String parameter) {
        return Expressions.fit(value, Atom.INT, parameter);
    }

    public static Expression widened(Expression value, Type type) {
        return value.type().equals(type) ? value : Scalar.CAST.of(type, value);
    }
}
