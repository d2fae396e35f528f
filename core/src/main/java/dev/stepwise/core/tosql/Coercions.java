package dev.stepwise.core.tosql;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.type.NumberTypes;
import dev.stepwise.core.plan.type.Type;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Leaves out the conversions that Spark adds by itself, so that {@code id > 5L} reads {@code id > 5}. */
final class Coercions {
    /** Any decimal of so many digits is the shortest text of the double nearest to it. */
    private static final int DIGITS_OF_DOUBLE = 15;

    private Coercions() {}

    /** For operands that Spark brings to their widest type. One of them keeps its type, so that this stays the widest. */
    static List<Expression> ofOneType(List<Expression> operands) {
        List<Expression> bare =
                new ArrayList<>(operands.stream().map(Coercions::bare).toList());
        if (IntStream.range(0, bare.size())
                .noneMatch(i -> bare.get(i).type().equals(operands.get(i).type()))) {
            int kept = IntStream.range(0, bare.size())
                    .filter(i -> operands.get(i) instanceof Expression.Literal literal && literal.value() != null)
                    .findFirst()
                    .orElse(0);
            bare.set(kept, operands.get(kept));
        }
        return bare;
    }

    /** The same value in its plainest form, which may have a narrower type. */
    static Expression bare(Expression value) {
        if (value.is(Scalar.CAST) && widens(value.argument(0).type(), value.type())) {
            return bare(value.argument(0));
        }
        if (!(value instanceof Expression.Literal literal)) {
            return value;
        }
        if (literal.value() == null) {
            return Expressions.nullOf(Type.Atom.NULL);
        }
        if (literal.value() instanceof Long number && value.type() == Type.Atom.LONG && number == number.intValue()) {
            return Expressions.intLiteral(number.intValue());
        }
        if (literal.value() instanceof BigDecimal number) {
            return decimal(number);
        }
        if (literal.value() instanceof Double number
                && value.type() == Type.Atom.DOUBLE
                && Double.isFinite(number)
                && !number.equals(-0.0)) {
            BigDecimal digits = BigDecimal.valueOf(number);
            return digits.scale() > 0 && Literals.typeOf(digits).precision() <= DIGITS_OF_DOUBLE
                    ? decimal(digits)
                    : value;
        }
        return value;
    }

    /** An operand of decimal arithmetic as the integer that Spark would convert to just this type, if it is one. */
    static Expression besideDecimal(Expression operand) {
        if (operand instanceof Expression.Literal literal
                && literal.value() instanceof BigDecimal number
                && operand.type().equals(new Type.Decimal(number.precision(), 0))
                && number.unscaledValue().bitLength() < Integer.SIZE) {
            return Expressions.intLiteral(number.intValue());
        }
        // An integer literal gets only as many digits as it has.
        return operand.is(Scalar.CAST)
                        && operand.argument(0).type().isInteger()
                        && !(operand.argument(0) instanceof Expression.Literal)
                        && operand.type()
                                .equals(NumberTypes.asDecimal(
                                        operand.argument(0).type()))
                ? operand.argument(0)
                : operand;
    }

    private static Expression decimal(BigDecimal number) {
        return new Expression.Literal(number, Literals.typeOf(number));
    }

    private static boolean widens(Type from, Type to) {
        if (from == Type.Atom.NULL || (to == Type.Atom.DOUBLE && (from.isInteger() || from instanceof Type.Decimal))) {
            return true;
        }
        return NumberTypes.holds(
                to, from.isInteger() && to instanceof Type.Decimal ? NumberTypes.asDecimal(from) : from);
    }
}
