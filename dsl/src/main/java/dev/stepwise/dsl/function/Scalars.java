package dev.stepwise.dsl.function;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.expr.SortKey;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.dsl.expr.Bool;
import dev.stepwise.dsl.expr.BoolOpt;
import dev.stepwise.dsl.expr.Case;
import dev.stepwise.dsl.expr.DateTime;
import dev.stepwise.dsl.expr.DateTimeOpt;
import dev.stepwise.dsl.expr.Day;
import dev.stepwise.dsl.expr.DayOpt;
import dev.stepwise.dsl.expr.Dbl;
import dev.stepwise.dsl.expr.DblOpt;
import dev.stepwise.dsl.expr.Dec;
import dev.stepwise.dsl.expr.DecOpt;
import dev.stepwise.dsl.expr.Expr;
import dev.stepwise.dsl.expr.Int;
import dev.stepwise.dsl.expr.IntOpt;
import dev.stepwise.dsl.expr.Is;
import dev.stepwise.dsl.expr.Kind;
import dev.stepwise.dsl.expr.Lst;
import dev.stepwise.dsl.expr.Moment;
import dev.stepwise.dsl.expr.MomentOpt;
import dev.stepwise.dsl.expr.NumberCase;
import dev.stepwise.dsl.expr.Numeric;
import dev.stepwise.dsl.expr.Required;
import dev.stepwise.dsl.expr.RequiredRowKind;
import dev.stepwise.dsl.expr.Sort;
import dev.stepwise.dsl.expr.Str;
import dev.stepwise.dsl.expr.StrOpt;
import dev.stepwise.dsl.expr.Val;
import dev.stepwise.dsl.expr.ValOpt;
import dev.stepwise.dsl.expr.Value;
import dev.stepwise.dsl.internal.Internals;
import dev.stepwise.dsl.internal.Operands;
import dev.stepwise.dsl.internal.Ordering;
import dev.stepwise.dsl.phase.PerRow;
import dev.stepwise.dsl.table.Cols;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Literals, conditionals, lists and orderings. */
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

    public static Val<UUID, PerRow> val(UUID value) {
        return literal(Kind.VAL, value);
    }

    public static <E extends Enum<E>> Val<E, PerRow> val(E value) {
        return literal(Kind.VAL, value);
    }

    /** A literal in any phase, for {@code row(...)} and wherever else a plain Java value is not taken; a whole number is a {@code long}. */
    public static <T, P> Val<T, P> constant(T value) {
        return literal(Kind.VAL, value);
    }

    /** Null, for a nullable field. As the first field it cannot show javac the kind of step, so name that: {@code SPEND.<Grouped>city(none())}. */
    public static <T, P> Expr<T, P> none() {
        return Kind.VAL.typed(Expressions.nullOf(Type.Atom.NULL), false);
    }

    /** {@code CASE WHEN condition THEN value}, to be continued and ended with {@code otherwise} or {@code orNull}. */
    public static <T, P, S, O> Case<T, P, S, O> when(Expr<Boolean, P> condition, Value<T, ?, P, S, O, ?, ?> value) {
        return new Case<>(condition, value);
    }

    public static <T extends Number, P, S, O> NumberCase<T, P, S, O> when(
            Expr<Boolean, P> condition, Numeric<T, P, S, O, ?, ?, ?, ?> value) {
        return new NumberCase<>(condition, value);
    }

    public static <P> NumberCase<Long, P, Int<P>, IntOpt<P>> when(Expr<Boolean, P> condition, long value) {
        return new NumberCase<>(condition, Scalars.<Int<P>>literal(Kind.INT, value));
    }

    public static <P> NumberCase<Double, P, Dbl<P>, DblOpt<P>> when(Expr<Boolean, P> condition, double value) {
        return new NumberCase<>(condition, Scalars.<Dbl<P>>literal(Kind.DBL, value));
    }

    public static <P> NumberCase<BigDecimal, P, Dec<P>, DecOpt<P>> when(Expr<Boolean, P> condition, BigDecimal value) {
        return new NumberCase<>(condition, Scalars.<Dec<P>>literal(Kind.DEC, value));
    }

    public static <P> Case<Boolean, P, Bool<P>, BoolOpt<P>> when(Expr<Boolean, P> condition, boolean value) {
        return new Case<>(condition, Scalars.<Bool<P>>literal(Kind.BOOL, value));
    }

    public static <P> Case<LocalDate, P, Day<P>, DayOpt<P>> when(Expr<Boolean, P> condition, LocalDate value) {
        return new Case<>(condition, Scalars.<Day<P>>literal(Kind.DAY, value));
    }

    public static <P> Case<LocalDateTime, P, DateTime<P>, DateTimeOpt<P>> when(
            Expr<Boolean, P> condition, LocalDateTime value) {
        return new Case<>(condition, Scalars.<DateTime<P>>literal(Kind.DATE_TIME, value));
    }

    public static <P> Case<Instant, P, Moment<P>, MomentOpt<P>> when(Expr<Boolean, P> condition, Instant value) {
        return new Case<>(condition, Scalars.<Moment<P>>literal(Kind.MOMENT, value));
    }

    public static <P> Case<String, P, Str<P>, StrOpt<P>> when(Expr<Boolean, P> condition, String value) {
        return new Case<>(condition, Scalars.<Str<P>>literal(Kind.STR, value));
    }

    public static <E extends Enum<E>, P> Case<E, P, Val<E, P>, ValOpt<E, P>> when(Expr<Boolean, P> condition, E value) {
        return new Case<>(condition, Scalars.<E, P>constant(value));
    }

    /** An ordering by several values, as in {@code by(o.total.desc(), o.day, o.id)}. */
    @SafeVarargs
    @SuppressWarnings("varargs")
    public static <P> Sort<P> by(Sort<P> first, Sort<P>... more) {
        return Arrays.stream(more).reduce(first, Sort::then);
    }

    /** {@code ORDER BY ALL}: an ordering by each of the row's columns in turn. */
    public static Sort<PerRow> by(Cols<?, ?> row) {
        return new Ordering<>(Internals.columnsOf(row).values().stream()
                .map(value -> new SortKey(value, SortKey.Direction.ASCENDING))
                .toList());
    }

    /** {@code ARRAY(first, ...)}. */
    @SafeVarargs
    @SuppressWarnings("varargs")
    public static <T, P, R> Lst<T, R, P> listOf(RequiredRowKind<T, P, Is<? super R>, ?> first, Required<T, P>... more) {
        List<Expression> elements = Operands.unified(Stream.concat(Stream.of(first), Arrays.stream(more))
                .map(Internals::expressionOf)
                .toList());
        return Kind.listOf(Internals.cellOf(first).kind(), true)
                .typed(Scalar.LIST.of(new Type.ListOf(elements.get(0).type(), false), elements), true);
    }

    @SuppressWarnings("TypeParameterUnusedInFormals")
    private static <X> X literal(Kind kind, @Nullable Object value) {
        return kind.typed(Operands.literal(value), true);
    }
}
