package dev.stepwise.core.plan.expr;

import dev.stepwise.core.plan.type.NumberTypes;
import java.util.Optional;

/** A subtraction of numbers or days, or its absolute value, that fails rather than wraps around, and rounds no more than a double does. */
public record Difference(Expression minuend, Expression subtrahend, boolean absolute) {
    public static Optional<Difference> of(Expression value) {
        if (value.is(Scalar.MINUS) || value.is(Scalar.DAYS_BETWEEN)) {
            return Optional.of(new Difference(value.argument(0), value.argument(1), false));
        }
        if (value.is(Scalar.CAST)
                && NumberTypes.holds(value.type(), value.argument(0).type())) {
            return of(value.argument(0));
        }
        // The DSL's abs() is the greater of x and 0 - x.
        if (value.is(Scalar.GREATEST) && value.arguments().size() == 2) {
            Optional<Difference> inner = of(value.argument(0));
            return of(value.argument(1))
                    .filter(negated ->
                            isZero(negated.minuend) && of(negated.subtrahend).equals(inner))
                    .flatMap(any -> inner)
                    .map(Difference::unsigned);
        }
        return Formula.of(value).flatMap(formula -> formula.difference(value.arguments()));
    }

    private static boolean isZero(Expression value) {
        return value.is(Scalar.CAST)
                ? isZero(value.argument(0))
                : value instanceof Expression.Literal literal
                        && literal.value() instanceof Number number
                        && number.doubleValue() == 0;
    }

    public Difference unsigned() {
        return new Difference(minuend, subtrahend, true);
    }
}
