package dev.stepwise.dsl.table;

import dev.stepwise.core.catalyst.RowEncoders;
import dev.stepwise.core.plan.type.Field;
import dev.stepwise.core.plan.type.RowCodec;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.schema.SparkTypes;
import dev.stepwise.dsl.expr.CallSite;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Encoder;
import org.apache.spark.sql.types.StructType;

/**
 * The descriptor of a row class: its schema, its codec and, in the generated subclass, a builder for query output.
 *
 * @param <R> the row class
 * @param <C> its columns
 */
public abstract class RowType<R, C> implements Shape<C>, RowCodec<R> {
    private final Class<R> javaClass;
    private final List<Field> fields;

    protected RowType(Class<R> javaClass, Field... fields) {
        this.javaClass = javaClass;
        this.fields = List.of(fields);
    }

    @Override
    public final Class<R> javaClass() {
        return javaClass;
    }

    @Override
    public final Type.Struct row() {
        return new Type.Struct(fields, this);
    }

    /** The Spark schema, with nullability as declared. */
    public final StructType schema() {
        return SparkTypes.schema(row());
    }

    /** For {@code map}, {@code createDataset} and the like. */
    public final Encoder<R> encoder() {
        return RowEncoders.of(Selection.settled(row()));
    }

    /** For Stepwise's own use: copies the same-named fields of the rows. */
    public final Copy.State copying(Cols<?, ?>... rows) {
        return new Copy.State(this, List.of(rows), Map.of(), CallSite.here());
    }

    protected final Selection nothingSet() {
        return new Selection(this, List.of(), List.of());
    }

    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    protected static <V> V value(List<?> values, int index) {
        return (V) values.get(index);
    }
}
