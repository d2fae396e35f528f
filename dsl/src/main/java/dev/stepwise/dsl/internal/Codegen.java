package dev.stepwise.dsl.internal;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.type.Field;
import dev.stepwise.core.plan.type.TableSpec;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.dsl.expr.Selectable;
import dev.stepwise.dsl.expr.Typed;
import dev.stepwise.dsl.table.Cols;
import dev.stepwise.dsl.table.Complete;
import dev.stepwise.dsl.table.Copy;
import dev.stepwise.dsl.table.MaybeRow;
import dev.stepwise.dsl.table.RowType;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** All that generated code calls. */
public final class Codegen {
    /** The columns of one row, each in the class of its kind. */
    @SuppressWarnings("TypeParameterUnusedInFormals")
    public interface Values {
        <X> X get(int index);

        /** For a shared column, which may be nullable where the table's own is not. */
        <X> X get(int index, boolean nullable);
    }

    /** The base of a class of columns. */
    public abstract static class ColumnsBase extends Opaque {
        protected ColumnsBase(Values columns) {
            super(columns);
        }
    }

    /** What a descriptor holds. */
    public interface Description {}

    /** What a copy holds. */
    public interface Copying {}

    /** A constructor. */
    public interface Maker<A> extends Serializable {
        Object make(A from);
    }

    /** Takes an object apart into the values of its fields. */
    public interface Taker<R> extends Serializable {
        List<?> take(R row);
    }

    /** The values of an object's fields. */
    public record Fields(List<?> values) {
        @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
        public <V> V get(int index) {
            return (V) values.get(index);
        }
    }

    /** A row of output whose first fields are set. */
    public record Draft(Selection selection) {
        public Draft and(@Nullable Object value) {
            return new Draft(selection.and(expression(value)));
        }

        public <C, F> Complete<C, F> complete() {
            return new Complete<>(selection);
        }
    }

    private Codegen() {}

    @SuppressWarnings("unchecked")
    public static <R> Description describe(
            Class<R> javaClass,
            String name,
            TableSpec.Facts facts,
            List<Field> fields,
            Maker<Values> columns,
            Maker<Values> optionalColumns,
            Maker<Fields> decoder,
            Taker<R> encoder) {
        return new Definition(
                javaClass, name, facts, fields, columns, optionalColumns, decoder, (Taker<Object>) encoder);
    }

    public static TableSpec.Facts facts(long expectedRows, Set<String> partitionColumns, Set<String> skewedColumns) {
        return new TableSpec.Facts(expectedRows, partitionColumns, skewedColumns);
    }

    public static Field field(String property, String column, Type type, boolean nullable) {
        return new Field(property, column, type, nullable);
    }

    public static Type type(Class<?> boxed) {
        return JavaTypes.of(boxed).orElseThrow();
    }

    /** No digits at all stand for those of the value. */
    public static Type decimal(int precision, int scale) {
        return new Type.Decimal(precision, scale);
    }

    public static Type list(Type element, boolean nullableElements) {
        return new Type.ListOf(element, nullableElements);
    }

    public static Type map(Type key, Type value, boolean nullableValues) {
        return new Type.MapOf(key, value, nullableValues);
    }

    public static Type nested(RowType<?, ?> type) {
        return Internals.definitionOf(type).row();
    }

    public static Draft draft(RowType<?, ?> type) {
        return new Draft(new Selection(Internals.definitionOf(type), List.of()));
    }

    public static Copying copy(RowType<?, ?> type, Cols<?, ?>... rows) {
        return new CopiedFields(
                Internals.definitionOf(type),
                Arrays.stream(rows).map(Internals::columnsOf).toList(),
                Map.of(),
                CallSite.here());
    }

    public static Copying set(Copy<?> copy, int field, @Nullable Object value) {
        return ((CopiedFields) Internals.content(copy)).with(field, expression(value));
    }

    /** A row whose columns take their kinds from their values. */
    public static <C, F> Complete<C, F> row(
            Maker<Values> constructor, List<String> properties, List<String> columns, Selectable<?, ?, ?>... values) {
        return new Complete<>(TupleShape.of(
                constructor::make,
                properties,
                columns,
                Arrays.stream(values).map(Internals::cellOf).toList()));
    }

    private static Expression expression(@Nullable Object value) {
        return value instanceof Typed typed
                ? Internals.expressionOf(typed)
                : value instanceof MaybeRow<?, ?> row ? Internals.structOf(row) : Operands.literal(value);
    }
}
