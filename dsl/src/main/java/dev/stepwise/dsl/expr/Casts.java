package dev.stepwise.dsl.expr;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.type.NumberTypes;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.plan.type.Type.Atom;

/** The conversions between kinds. None depends on ANSI mode or on a time zone. */
final class Casts {
    private Casts() {}

    /** Null where the value cannot be converted. */
    static Expression orNull(Expression value, Type to) {
        Type from = value.type();
        boolean numbers = isNumber(from) && isNumber(to);
        boolean days = (from == Atom.DATE || from == Atom.DATE_TIME) && (to == Atom.DATE || to == Atom.DATE_TIME);
        boolean printable = to == Atom.STRING && from != Atom.INSTANT && !from.isNested();
        if (to instanceof Type.Decimal d
                && (d.precision() < 1
                        || d.precision() > Type.Decimal.MAX_PRECISION
                        || d.scale() < 0
                        || d.scale() > d.precision())) {
            return CallSite.mistake(
                    NumberTypes.GENERAL,
                    to + " is no type: the precision is from 1 to 38, and the scale from 0 to the precision");
        }
        if (from.equals(to) || days || printable || NumberTypes.holds(to, from) || (numbers && to == Atom.DOUBLE)) {
            return Operands.widened(value, to);
        }
        return numbers || from == Atom.STRING
                ? Scalar.TRY_CAST.of(to, value)
                : CallSite.mistake(to, "a " + from + " cannot be converted to " + to);
    }

    /** An error where the value cannot be converted. */
    static Expression strict(Expression value, Type to) {
        Expression converted = orNull(value, to);
        return converted.is(Scalar.TRY_CAST) && converted.argument(0).equals(value)
                ? new Operator.Checked(CallSite.here() + ": a " + value.type() + " value cannot be converted to " + to
                                + (value.type() == Atom.STRING
                                        ? "; the method that ends in OrNull gives null instead"
                                        : ""))
                        .of(to, converted, value)
                : converted;
    }

    private static boolean isNumber(Type type) {
        return type.isInteger() || type.isFloating() || type instanceof Type.Decimal;
    }
}
