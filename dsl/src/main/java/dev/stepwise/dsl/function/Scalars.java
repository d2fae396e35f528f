package dev.stepwise.dsl.function;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.dsl.expr.Bool;
import dev.stepwise.dsl.expr.Case;
import dev.stepwise.dsl.expr.DateTime;
import dev.stepwise.dsl.expr.Day;
import dev.stepwise.dsl.expr.Dbl;
import dev.stepwise.dsl.expr.Dec;
import dev.stepwise.dsl.expr.Expr;
import dev.stepwise.dsl.expr.Int;
import dev.stepwise.dsl.expr.IntOpt;
import dev.stepwise.dsl.expr.Kind;
import dev.stepwise.dsl.expr.Lst;
import dev.stepwise.dsl.expr.Moment;
import dev.stepwise.dsl.expr.NumberCase;
import dev.stepwise.dsl.expr.Numeric;
import dev.stepwise.dsl.expr.Operands;
import dev.stepwise.dsl.expr.Required;
import dev.stepwise.dsl.expr.RequiredRowKind;
import dev.stepwise.dsl.expr.Str;
import dev.stepwise.dsl.expr.StrOpt;
import dev.stepwise.dsl.expr.Typed;
import dev.stepwise.dsl.expr.Val;
import dev.stepwise.dsl.expr.ValOpt;
import dev.stepwise.dsl.expr.Value;
import dev.stepwise.dsl.phase.PerRow;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Literals and conditionals. */
public abstract class Scalars {
    Scalars() {}

    /** A literal, as a value of each row. Most methods take a plain Java value as well. */
    public static Int<PerRow> val(long value) {
        return literal(Kind.INT, value);
    }

    public static Dbl<PerRow> val(double value) {
        return literal(Kind.DBL, value);
    }

    public static Dec<PerRow> val(BigDecimal value) {
        return literal(Kind.DEC, value);
    }

    public static Str<PerRow> val(String value) {
        return literal(Kind.STR, value);
    }

    public static Bool<PerRow> val(boolean value) {
        return literal(Kind.BOOL, value);
    }

    public static Day<PerRow> val(LocalDate value) {
        return literal(Kind.DAY, value);
    }

    public static DateTime<PerRow> val(LocalDateTime value) {
        return literal(Kind.DATE_TIME, value);
    }

    public static Moment<PerRow> val(Instant value) {
        return literal(Kind.MOMENT, value);
    }

    public static <E extends Enum<E>> Val<E, PerRow> val(E value) {
        return literal(Kind.VAL, value);
    }

    /** A literal for a field of any step; a whole number is a {@code long}. As the first field it cannot show javac the
     * kind of step, so name that: {@code SPEND.<Grouped>name(constant("all"))}. */
    public static <T, P> Val<T, P> constant(T value) {
        return literal(Kind.VAL, value);
    }

    /** Null, for a nullable field. As the first field it needs the same help as {@link #constant}. */
    public static <T, P> Expr<T, P> none() {
        return Kind.VAL.typed(Expressions.nullOf(Type.Atom.NULL), false);
    }

    /** {@code CASE WHEN condition THEN value}, to be continued and ended with {@code otherwise} or {@code orNull}. */
    public static <T, P, S, O> Case<T, P, S, O> when(Expr<Boolean, P> condition, Value<T, P, S, O, ?, ?> value) {
        return new Case<>(condition, value);
    }

    public static <T, P, S, O> NumberCase<T, P, S, O> when(
            Expr<Boolean, P> condition, Numeric<T, P, S, O, ?, ?, ?, ?> value) {
        return new NumberCase<>(condition, value);
    }

    public static <P> NumberCase<Long, P, Int<P>, IntOpt<P>> when(Expr<Boolean, P> condition, long value) {
        return new NumberCase<>(condition, Scalars.<Int<P>>literal(Kind.INT, value));
    }

    public static <P> Case<String, P, Str<P>, StrOpt<P>> when(Expr<Boolean, P> condition, String value) {
        return new Case<>(condition, Scalars.<Str<P>>literal(Kind.STR, value));
    }

    public static <E extends Enum<E>, P> Case<E, P, Val<E, P>, ValOpt<E, P>> when(Expr<Boolean, P> condition, E value) {
        return new Case<>(condition, Scalars.<E, P>constant(value));
    }

    /** {@code ARRAY(first, ...)}. */
    @SafeVarargs
    @SuppressWarnings("varargs")
    public static <T, P, R> Lst<T, R, P> listOf(RequiredRowKind<T, P, R, ?> first, Required<T, P>... more) {
        List<Expression> elements = Operands.unified(Stream.concat(Stream.of(first), Arrays.stream(more))
                .map(Typed::expression)
                .toList());
        return Kind.listOf(first.rowKind(), true)
                .typed(Scalar.LIST.of(new Type.ListOf(elements.get(0).type(), false), elements), true);
    }

    @SuppressWarnings("TypeParameterUnusedInFormals")
    private static <X> X literal(Kind kind, @Nullable Object value) {
        return kind.typed(Operands.literal(value), true);
    }
}
