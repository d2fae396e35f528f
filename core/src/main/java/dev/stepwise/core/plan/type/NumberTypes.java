package dev.stepwise.core.plan.type;

import dev.stepwise.core.plan.type.Type.Atom;
import dev.stepwise.core.plan.type.Type.Decimal;
import java.util.stream.IntStream;

/** The types that arithmetic gives, and the common type of two values. */
public final class NumberTypes {
    /** For a decimal whose digits are not known before it is computed. */
    public static final Decimal GENERAL = new Decimal(38, 18);

    private static final int MAX = Decimal.MAX_PRECISION;
    private static final int SPARK_MINIMUM_SCALE = 6;

    private NumberTypes() {}

    /** The decimal type that holds every value of an integer or decimal type. */
    public static Decimal asDecimal(Type type) {
        if (type instanceof Decimal decimal) {
            return decimal;
        }
        return new Decimal(type == Atom.BYTE ? 3 : type == Atom.SHORT ? 5 : type == Atom.INT ? 10 : 20, 0);
    }

    /** Of a sum or difference, before the limit of 38 digits. */
    public static Decimal unboundedSum(Decimal a, Decimal b) {
        int scale = Math.max(a.scale(), b.scale());
        return new Decimal(Math.max(a.integerDigits(), b.integerDigits()) + scale + 1, scale);
    }

    /** Of a product, before the limit of 38 digits. */
    public static Decimal unboundedProduct(Decimal a, Decimal b) {
        return new Decimal(a.precision() + b.precision() + 1, a.scale() + b.scale());
    }

    public static Decimal quotient(Decimal a, Decimal b) {
        int scale = Math.max(SPARK_MINIMUM_SCALE, a.scale() + b.precision() + 1);
        return boundedAsSpark(new Decimal(a.integerDigits() + b.scale() + scale, scale));
    }

    /** Spark gives up fraction digits, down to six, and rounds. */
    public static Decimal boundedAsSpark(Decimal unbounded) {
        return bounded(unbounded, SPARK_MINIMUM_SCALE);
    }

    /** Stepwise keeps 18 fraction digits, or those of the operands, and refuses a value that needs more. */
    public static Decimal boundedExactly(Decimal unbounded, Decimal a, Decimal b) {
        return bounded(unbounded, Math.max(GENERAL.scale(), Math.max(a.scale(), b.scale())));
    }

    private static Decimal bounded(Decimal unbounded, int minimumScale) {
        return unbounded.precision() <= MAX
                ? unbounded
                : new Decimal(
                        MAX, Math.max(MAX - unbounded.integerDigits(), Math.min(unbounded.scale(), minimumScale)));
    }

    public static Type total(Type summed) {
        if (summed instanceof Decimal decimal) {
            return new Decimal(Math.min(MAX, decimal.precision() + 10), decimal.scale());
        }
        return summed.isInteger() ? Atom.LONG : Atom.DOUBLE;
    }

    public static Type average(Type averaged) {
        return averaged instanceof Decimal decimal
                ? new Decimal(Math.min(MAX, decimal.precision() + 4), Math.min(MAX, decimal.scale() + 4))
                : Atom.DOUBLE;
    }

    /** The type for values of both types, which are of one kind: two integers, two decimals and so on. */
    public static Type common(Type a, Type b) {
        if (a instanceof Decimal x && b instanceof Decimal y) {
            int scale = Math.max(x.scale(), y.scale());
            return new Decimal(Math.min(MAX, Math.max(x.integerDigits(), y.integerDigits()) + scale), scale);
        }
        if (a instanceof Type.ListOf x && b instanceof Type.ListOf y) {
            return new Type.ListOf(common(x.element(), y.element()), x.nullableElements() || y.nullableElements());
        }
        if (a instanceof Type.MapOf x && b instanceof Type.MapOf y) {
            return new Type.MapOf(
                    common(x.key(), y.key()), common(x.value(), y.value()), x.nullableValues() || y.nullableValues());
        }
        if (a instanceof Type.Struct x && b instanceof Type.Struct y) {
            return new Type.Struct(
                    IntStream.range(0, x.fields().size())
                            .mapToObj(i -> x.fields()
                                    .get(i)
                                    .withType(common(
                                            x.fields().get(i).type(),
                                            y.fields().get(i).type())))
                            .toList(),
                    x.codec());
        }
        return a == Atom.NULL || holds(b, a) ? b : a;
    }

    /** Whether every value of the number type {@code narrow} is also a value of {@code wide}. */
    public static boolean holds(Type wide, Type narrow) {
        if (wide instanceof Decimal target && (narrow.isInteger() || narrow instanceof Decimal)) {
            Decimal source = narrow == Atom.LONG ? new Decimal(19, 0) : asDecimal(narrow);
            return source.scale() <= target.scale() && source.integerDigits() <= target.integerDigits();
        }
        if (wide.isInteger() && narrow.isInteger()) {
            return ((Atom) wide).compareTo((Atom) narrow) >= 0;
        }
        return wide.equals(narrow)
                || (wide == Atom.DOUBLE && (narrow == Atom.FLOAT || (narrow.isInteger() && narrow != Atom.LONG)));
    }
}
