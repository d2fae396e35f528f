package dev.stepwise.core.tosql;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.type.NumberTypes;
import dev.stepwise.core.plan.type.Type.Decimal;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Keeps decimal arithmetic exact in SQL. Where a result could need more than 38 digits, Spark gives up fraction digits and rounds. Operands that
 * are cast to fewer integer digits leave it room for all of them, and in ANSI mode such a cast fails rather than changes a value.
 */
final class ExactDecimals {
    private static final int MAX = Decimal.MAX_PRECISION;

    private ExactDecimals() {}

    static boolean isArithmetic(Expression expression) {
        return expression.type() instanceof Decimal
                && Stream.of(Scalar.PLUS, Scalar.MINUS, Scalar.TIMES, Scalar.DIVIDE, Scalar.DIVIDE_TO_SCALE)
                        .anyMatch(expression::is);
    }

    /** The operands in types for which Spark's result has the right digits; empty where there are no such types. */
    static Optional<List<Expression>> operands(Expression arithmetic) {
        Expression a = arithmetic.argument(0);
        Expression b = arithmetic.argument(1);
        int scale = type(arithmetic).scale();
        if (arithmetic.is(Scalar.DIVIDE_TO_SCALE)) {
            return ofRoundedQuotient(a, b, scale);
        }
        if (arithmetic.is(Scalar.DIVIDE) || sparksType(arithmetic, a, b).scale() >= scale) {
            return Optional.of(List.of(a, b));
        }
        int room = MAX - scale - 1;
        if (arithmetic.is(Scalar.TIMES)) {
            return sharing(room, a, b, type(a).scale());
        }
        return room < 1
                ? Optional.empty()
                : Optional.of(List.of(atMost(room, a, type(a).scale()), atMost(room, b, type(b).scale())));
    }

    /** The type that Spark gives the operator on these operands. */
    static Decimal sparksType(Expression arithmetic, Expression a, Expression b) {
        if (arithmetic.is(Scalar.DIVIDE) || arithmetic.is(Scalar.DIVIDE_TO_SCALE)) {
            return NumberTypes.quotient(type(a), type(b));
        }
        return NumberTypes.boundedAsSpark(
                arithmetic.is(Scalar.TIMES)
                        ? NumberTypes.unboundedProduct(type(a), type(b))
                        : NumberTypes.unboundedSum(type(a), type(b)));
    }

    /**
     * The quotient is rounded twice: by Spark's division, and then to the scale. A quotient that is not exactly a half differs from one within
     * as many further digits as the divisor has. If the division keeps those, the first rounding cannot change the second.
     */
    private static Optional<List<Expression>> ofRoundedQuotient(Expression a, Expression b, int scale) {
        int fraction = Math.max(scale + type(b).scale(), type(a).scale());
        return NumberTypes.quotient(type(a), type(b)).scale() >= fraction + type(b).integerDigits()
                ? Optional.of(List.of(a, b))
                : sharing(MAX - fraction - type(b).scale(), a, b, Math.max(type(a).scale(), scale - 1));
    }

    /** With so many integer digits between them. Each gets half, and what the other does not need. */
    private static Optional<List<Expression>> sharing(int room, Expression a, Expression b, int scaleOfA) {
        int ofB = Math.min(type(b).integerDigits(), Math.max(room / 2, room - type(a).integerDigits()));
        return room < 2
                ? Optional.empty()
                : Optional.of(List.of(atMost(room - ofB, a, scaleOfA), atMost(ofB, b, type(b).scale())));
    }

    private static Expression atMost(int integerDigits, Expression value, int scale) {
        Decimal type = new Decimal(Math.min(integerDigits, type(value).integerDigits()) + scale, scale);
        boolean converted = value.is(Scalar.CAST) && value.argument(0).type().isInteger();
        return type.equals(value.type()) ? value : new Operator.Fit("").of(type, converted ? value.argument(0) : value);
    }

    private static Decimal type(Expression value) {
        return (Decimal) value.type();
    }
}
