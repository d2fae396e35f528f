package dev.stepwise.core.schema;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Stands in a file's schema for values that Spark has no type for, or not in every version. Spark never sees it: it reads them as
 * their {@link #physical} type, and the {@link Binder} decodes that.
 */
public final class StoredType extends DataType {
    /** What the values mean. */
    public enum Kind {
        NANO_INSTANT,
        NANO_DATE_TIME,
        TIME_MILLIS,
        TIME_MICROS,
        TIME_NANOS,
        UUID,
        /** Of whatever type, but the file's statistics prove that there is no value. */
        NULLS,
        OTHER
    }

    private final Kind kind;
    private final String name;
    private final DataType raw;

    /** Spark can read the values as {@code raw}, unless that is the null type. */
    public StoredType(Kind kind, String name, DataType raw) {
        this.kind = kind;
        this.name = name;
        this.raw = raw;
    }

    public static StoredType unreadable(String name) {
        return new StoredType(Kind.OTHER, name, DataTypes.NullType);
    }

    public static StoredType nulls(DataType stored) {
        return new StoredType(Kind.NULLS, "null", physical(stored));
    }

    /** The type to give to Spark's reader. */
    public static DataType physical(DataType type) {
        return withLeaves(type, leaf -> leaf instanceof StoredType stored ? stored.raw : leaf);
    }

    /** The types in it that are not nested, in the order in which a columnar file has them. */
    public static List<DataType> leaves(DataType type) {
        List<DataType> leaves = new ArrayList<>();
        withLeaves(type, leaf -> {
            leaves.add(leaf);
            return leaf;
        });
        return leaves;
    }

    /** With each of the {@link #leaves} changed, in their order, and every part nullable. */
    public static DataType withLeaves(DataType type, UnaryOperator<DataType> change) {
        if (type instanceof StructType struct) {
            return DataTypes.createStructType(Stream.of(struct.fields())
                    .map(field ->
                            new StructField(field.name(), withLeaves(field.dataType(), change), true, field.metadata()))
                    .toList());
        }
        if (type instanceof ArrayType array) {
            return DataTypes.createArrayType(withLeaves(array.elementType(), change));
        }
        return type instanceof MapType map
                ? DataTypes.createMapType(withLeaves(map.keyType(), change), withLeaves(map.valueType(), change))
                : change.apply(type);
    }

    Kind kind() {
        return kind;
    }

    @Override
    public String typeName() {
        return name;
    }

    @Override
    public int defaultSize() {
        return raw.defaultSize();
    }

    @Override
    public DataType asNullable() {
        return this;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof StoredType that && kind == that.kind && name.equals(that.name) && raw.equals(that.raw);
    }

    @Override
    public int hashCode() {
        return Objects.hash(kind, name, raw);
    }
}
