package dev.stepwise.core.schema;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;

import dev.stepwise.core.QueryException;
import dev.stepwise.core.plan.type.Field;
import dev.stepwise.core.plan.type.NumberTypes;
import dev.stepwise.core.plan.type.TableSpec;
import dev.stepwise.core.plan.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;

/** Gives a Dataset the columns of a table class: matched by name, and widened where that loses nothing. */
public final class Binder {
    private final List<String> problems = new ArrayList<>();

    private final Set<String> mayLack;

    private Binder(Set<String> mayLack) {
        this.mayLack = mayLack;
    }

    /**
     * The declared columns in their order, under {@link ColumnNames#positional} names.
     *
     * @param mayLack nullable columns, by path, that are null if they are absent
     * @throws QueryException listing every mismatch
     */
    public static Dataset<Row> bind(Dataset<?> data, TableSpec table, String source, Set<String> mayLack) {
        Binder binder = new Binder(mayLack);
        String[] names = ColumnNames.positional(data.columns().length);
        Column[] columns = binder.fields(table.row(), data.schema(), i -> col(names[i]), "");
        if (!binder.problems.isEmpty()) {
            throw mismatch(table, source, binder.problems);
        }
        String[] bound = ColumnNames.positional(columns.length);
        return data.toDF(names)
                .select(IntStream.range(0, bound.length)
                        .mapToObj(i -> columns[i].as(bound[i]))
                        .toArray(Column[]::new));
    }

    public static QueryException mismatch(TableSpec table, String source, List<String> problems) {
        return new QueryException(
                source + " does not match table " + table.name() + ":\n      " + String.join("\n      ", problems));
    }

    private Column[] fields(Type.Struct declared, StructType actual, IntFunction<Column> cell, String prefix) {
        List<Column> columns = new ArrayList<>();
        List<String> names = List.of(actual.fieldNames());
        List<String> wanted = declared.fields().stream().map(Field::column).toList();
        for (Field field : declared.fields()) {
            String path = prefix + field.column();
            if (ColumnNames.isLacking(field, names, wanted, wanted, mayLack.contains(path))) {
                columns.add(lit(null).cast(SparkTypes.of(field.type())).as(field.column()));
                continue;
            }
            ColumnNames.find(field, names, wanted, path, problems)
                    .ifPresent(
                            i -> columns.add(convert(cell.apply(i), actual.fields()[i].dataType(), field.type(), path)
                                    .as(field.column())));
        }
        return columns.toArray(Column[]::new);
    }

    private Column convert(Column value, DataType actual, Type declared, String path) {
        if (actual.equals(DataTypes.NullType)) {
            return lit(null).cast(SparkTypes.of(declared));
        }
        // A column left bare keeps its pushed filters and its collation.
        if (DataType.equalsIgnoreNullability(actual, SparkTypes.of(declared))
                || (actual instanceof StringType && SparkTypes.of(declared) instanceof StringType)) {
            return value;
        }
        if (declared instanceof Type.Struct struct && actual instanceof StructType found) {
            return functions.when(
                    value.isNotNull(),
                    functions.struct(fields(struct, found, i -> value.getField(found.fieldNames()[i]), path + ".")));
        }
        if (declared instanceof Type.ListOf list && actual instanceof ArrayType found) {
            return functions.transform(
                    value, element -> convert(element, found.elementType(), list.element(), path + "[]"));
        }
        if (declared instanceof Type.MapOf map && actual instanceof MapType found) {
            return functions.transform_values(
                    functions.transform_keys(value, (k, v) -> convert(k, found.keyType(), map.key(), path + " key")),
                    (k, v) -> convert(v, found.valueType(), map.value(), path + " value"));
        }
        Optional<Type> flat = SparkTypes.flat(actual);
        if (flat.isEmpty()
                && !(actual instanceof StructType || actual instanceof ArrayType || actual instanceof MapType)) {
            problems.add("column '" + path + "' has the type " + actual.typeName() + ", which is not supported");
        } else if (flat.isEmpty() || !NumberTypes.holds(declared, flat.get())) {
            problems.add("column '" + path + "' is " + flat.map(Type::toString).orElse(actual.simpleString())
                    + " but is declared " + declared);
        }
        return value.cast(SparkTypes.of(declared));
    }
}
