package dev.stepwise.core.write.value;

import static org.apache.spark.sql.functions.lit;

import dev.stepwise.core.schema.ColumnNames;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Changes the values that are not nested, wherever they lie in a column. */
final class Leaves {
    /** What becomes of one value; {@code path} names it for messages. */
    interface Change {
        Column of(Column value, DataType from, DataType to, String path);
    }

    private Leaves() {}

    /** The value in the shape of {@code to}, with fields matched by name. Where the shapes differ, {@code change} gets that part whole. */
    static Column changed(Column value, DataType from, DataType to, String path, Change change) {
        if (from instanceof ArrayType source && to instanceof ArrayType target) {
            return functions.transform(
                    value, element -> changed(element, source.elementType(), target.elementType(), path, change));
        }
        if (from instanceof MapType source && to instanceof MapType target) {
            return functions.transform_values(
                    functions.transform_keys(
                            value, (key, entry) -> changed(key, source.keyType(), target.keyType(), path, change)),
                    (key, entry) -> changed(entry, source.valueType(), target.valueType(), path, change));
        }
        if (from instanceof StructType source && to instanceof StructType target && haveSameFields(source, target)) {
            List<String> names = List.of(source.fieldNames());
            Column[] fields = Stream.of(target.fields())
                    .map(field -> {
                        StructField own = source.fields()[
                                ColumnNames.findSame(field.name(), names).orElseThrow()];
                        return changed(
                                        value.getField(own.name()),
                                        own.dataType(),
                                        field.dataType(),
                                        path + "." + own.name(),
                                        change)
                                .as(field.name());
                    })
                    .toArray(Column[]::new);
            return functions.when(value.isNotNull(), functions.struct(fields));
        }
        return change.of(value, from, to, path);
    }

    private static boolean haveSameFields(StructType a, StructType b) {
        return a.size() == b.size()
                && Stream.of(b.fieldNames())
                        .allMatch(name -> ColumnNames.findSame(name, List.of(a.fieldNames()))
                                .isPresent());
    }

    /** The value, unless the test is true of it: then the write fails, with the value and these words. */
    static Column unless(Column broken, Column value, Column shown, String words) {
        return functions
                .when(
                        broken,
                        functions.raise_error(functions.concat(
                                lit("the value '"),
                                functions.substring(shown.cast(DataTypes.StringType), 1, 80),
                                lit("' " + words + ". Nothing was written."))))
                .otherwise(value);
    }
}
