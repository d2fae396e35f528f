package dev.stepwise.dsl.expr;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.type.NumberTypes;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.plan.type.Type.Atom;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Makes literals, and brings the operands of one operator to one type. For Stepwise's own use. */
public final class Operands {
    private Operands() {}

    public static Expression literal(@Nullable Object value) {
        if (value == null) {
            return CallSite.mistake(Atom.NULL, "null is no value to compare or compute with; use isNull() or none()");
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
        return typeOf(value.getClass())
                .<Expression>map(type ->
                        new Expression.Literal(value instanceof byte[] bytes ? bytes.clone() : value, type))
                .orElseGet(() ->
                        CallSite.mistake(Atom.NULL, "a " + value.getClass().getSimpleName() + " cannot be a literal"));
    }

    /** The type of the values of a Java class, where it has one that needs no declaration. */
    @SuppressWarnings("unchecked")
    public static Optional<Type> typeOf(Class<?> type) {
        Map<Class<?>, Type> types = Map.of(
                Long.class,
                Atom.LONG,
                Double.class,
                Atom.DOUBLE,
                Boolean.class,
                Atom.BOOLEAN,
                String.class,
                Atom.STRING,
                byte[].class,
                Atom.BINARY,
                BigDecimal.class,
                NumberTypes.GENERAL,
                LocalDate.class,
                Atom.DATE,
                LocalDateTime.class,
                Atom.DATE_TIME,
                Instant.class,
                Atom.INSTANT);
        return Optional.ofNullable(
                type.isEnum() ? new Type.Enumeration((Class<? extends Enum<?>>) type) : types.get(type));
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
    public static Expression compare(Scalar operator, List<Expression> operands) {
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

    /** Integers compute in 64 bits and floats in double precision; an integer beside a decimal becomes one. */
    static Expression arithmetic(Scalar operator, Expression a, Expression b) {
        if (!(a.type() instanceof Type.Decimal || b.type() instanceof Type.Decimal)) {
            Type type = operator == Scalar.DIVIDE || a.type().isFloating() ? Atom.DOUBLE : Atom.LONG;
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
        if (scale < 0 || scale > Type.Decimal.MAX_PRECISION) {
            return CallSite.mistake(x, "a scale must be from 0 to 38, not " + scale);
        }
        return Scalar.DIVIDE_TO_SCALE.of(
                new Type.Decimal(
                        Math.min(Type.Decimal.MAX_PRECISION, x.integerDigits() + y.scale() + 1 + scale), scale),
                widened(a, x),
                widened(b, y));
    }

    public static Expression widened(Expression value, Type type) {
        return value.type().equals(type) ? value : Scalar.CAST.of(type, value);
    }
}
