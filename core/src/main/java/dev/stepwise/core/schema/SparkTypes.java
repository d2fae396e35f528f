package dev.stepwise.core.schema;

import dev.stepwise.core.plan.type.NumberTypes;
import dev.stepwise.core.plan.type.Type;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Optional;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;

/** The Spark type of each declared type. */
public final class SparkTypes {
    private SparkTypes() {}

    /** The schema of a row, with nullability as declared. */
    public static StructType schema(Type.Struct row) {
        return (StructType) convert(row, true);
    }

    /** With every nested part nullable, which is what Spark can always cast to. */
    public static DataType of(Type type) {
        return convert(type, false);
    }

    private static DataType convert(Type type, boolean declared) {
        if (type instanceof Type.Decimal decimal) {
            Type.Decimal digits = decimal.equals(Type.Decimal.ANY) ? NumberTypes.GENERAL : decimal;
            return DataTypes.createDecimalType(digits.precision(), digits.scale());
        }
        if (type instanceof Type.OfSpark own) {
            return (DataType) own.dataType();
        }
        if (type instanceof Type.ListOf list) {
            return DataTypes.createArrayType(convert(list.element(), declared), !declared || list.nullableElements());
        }
        if (type instanceof Type.MapOf map) {
            return DataTypes.createMapType(
                    convert(map.key(), declared), convert(map.value(), declared), !declared || map.nullableValues());
        }
        if (type instanceof Type.Struct struct) {
            return DataTypes.createStructType(struct.fields().stream()
                    .map(f -> DataTypes.createStructField(
                            f.column(), convert(f.type(), declared), !declared || f.nullable()))
                    .toList());
        }
        return type instanceof Type.Atom atom ? atom(atom) : DataTypes.StringType;
    }

    private static DataType atom(Type.Atom atom) {
        return switch (atom) {
            case NULL -> DataTypes.NullType;
            case BOOLEAN -> DataTypes.BooleanType;
            case BYTE -> DataTypes.ByteType;
            case SHORT -> DataTypes.ShortType;
            case INT -> DataTypes.IntegerType;
            case LONG -> DataTypes.LongType;
            case FLOAT -> DataTypes.FloatType;
            case DOUBLE -> DataTypes.DoubleType;
            case STRING -> DataTypes.StringType;
            case BINARY -> DataTypes.BinaryType;
            case DATE -> DataTypes.DateType;
            case DATE_TIME -> DataTypes.TimestampNTZType;
            case INSTANT -> DataTypes.TimestampType;
        };
    }

    /** For a column of SQL or a Dataset, such that {@link #of} gives the same type back. */
    public static Type exact(DataType type) {
        return flat(type).filter(flat -> of(flat).equals(type)).orElseGet(() -> new Type.OfSpark((Serializable) type));
    }

    /** The declared type for a Spark type that is not nested; empty where there is none. */
    public static Optional<Type> flat(DataType type) {
        if (type instanceof DecimalType decimal) {
            return Optional.of(new Type.Decimal(decimal.precision(), decimal.scale()));
        }
        if (type instanceof StringType) {
            return Optional.of(Type.Atom.STRING);
        }
        return Arrays.stream(Type.Atom.values())
                .filter(atom -> atom(atom).equals(type))
                .map(Type.class::cast)
                .findFirst();
    }
}
