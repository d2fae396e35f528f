package dev.stepwise.core.write.value;

import static org.apache.spark.sql.functions.lit;

import dev.stepwise.core.QueryException;
import dev.stepwise.core.plan.type.NumberTypes;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.schema.ColumnNames;
import dev.stepwise.core.schema.SparkTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * A result's columns as a destination that already has columns stores them.
 *
 * @param columns over the result, under the destination's names and in its order, and then the added ones
 * @param added the result's columns that the destination does not have yet
 */
public record StoredColumns(List<Column> columns, List<StructField> added) {
    /** A driver gives the length 0 for none. */
    private static final Pattern LIMITED_TEXT = Pattern.compile("(var)?char\\(([1-9]\\d*)\\)");

    private static final String TEXT_TYPE = "__CHAR_VARCHAR_TYPE_STRING";
    private static final int MICROSECOND_DIGITS = 6;

    /** How closely a result must match. */
    public enum Match {
        /** It has every column, of the same type. Plain readers take one file's types for all. */
        FILES,
        /** It has every column, and each value fits the column's type. */
        TABLE,
        /** The same, but the database fills the columns that it lacks. */
        DATABASE
    }

    /** For a destination that takes the result's own columns. */
    public static StoredColumns of(StructType result) {
        return new StoredColumns(List.of(ColumnNames.quoted(List.of(result.fieldNames()))), List.of());
    }

    /**
     * For a destination with the {@code stored} columns.
     *
     * @param nullable the result's columns that are declared so
     * @throws QueryException listing every column that does not match
     */
    public static StoredColumns of(
            StructType result,
            StructType stored,
            Match match,
            boolean mayAdd,
            Set<String> nullable,
            String destination) {
        List<String> names = List.of(result.fieldNames());
        List<String> problems = new ArrayList<>();
        List<Column> columns = new ArrayList<>();
        List<StructField> added = new ArrayList<>(List.of(result.fields()));
        for (StructField field : stored.fields()) {
            OptionalInt position = ColumnNames.findSame(field.name(), names);
            if (position.isPresent()) {
                StructField own = result.fields()[position.getAsInt()];
                added.remove(own);
                columns.add(converted(own, field, match, destination, problems).as(field.name()));
            } else if (match != Match.DATABASE) {
                problems.add(destination + " has the column '" + field.name() + "', which this write lacks");
            }
        }
        for (StructField field : added) {
            columns.add(ColumnNames.quoted(field.name()));
            if (!mayAdd || !nullable.contains(field.name())) {
                problems.add(destination + " has no column '" + field.name()
                        + "'; to add it, declare it nullable and say addColumns()");
            }
        }
        QueryException.throwIfAny(problems);
        return new StoredColumns(columns, added);
    }

    public StructType schema(Dataset<Row> result) {
        return result.select(columns.toArray(Column[]::new)).schema();
    }

    /** The destination's spelling of some of the result's columns. */
    public List<String> namesOf(List<String> some, Dataset<Row> result) {
        List<String> stored = List.of(schema(result).fieldNames());
        return some.stream()
                .map(name -> stored.get(ColumnNames.findSame(name, stored).orElseThrow()))
                .toList();
    }

    private static Column converted(
            StructField own, StructField stored, Match match, String destination, List<String> problems) {
        Column value = ColumnNames.quoted(own.name());
        Column typed = DataType.equalsIgnoreNullability(own.dataType(), stored.dataType())
                ? value
                : Leaves.changed(value, own.dataType(), stored.dataType(), own.name(), (leaf, from, to, path) -> {
                    Optional<Column> exact = from.equals(to) || (from instanceof StringType && to instanceof StringType)
                            ? Optional.of(leaf.cast(to))
                            : match == Match.FILES
                                    ? Optional.empty()
                                    : exactly(leaf, from, to, place(path, to, destination));
                    if (exact.isEmpty()) {
                        problems.add(destination + " stores '" + path + "' as " + to.simpleString()
                                + ", but this write gives " + from.simpleString() + "; convert it in the query");
                    }
                    return exact.orElse(leaf);
                });
        Column limited = withinLimits(typed, stored, destination);
        return stored.nullable() || !own.nullable()
                ? limited
                : Leaves.unless(
                        value.isNull(),
                        limited,
                        lit("null"),
                        "is not allowed in the column '" + stored.name() + "' of " + destination);
    }

    private static String place(String path, DataType type, String destination) {
        return "cannot be stored exactly in the column '" + path + "' of " + destination + ", which is "
                + type.simpleString();
    }

    /** Empty for types between which no value keeps its meaning. An instant's day, for one, depends on a time zone. */
    private static Optional<Column> exactly(Column value, DataType from, DataType to, String place) {
        Set<DataType> zoneless = Set.of(DataTypes.DateType, DataTypes.TimestampNTZType);
        if (!(from instanceof NumericType && to instanceof NumericType) && !zoneless.containsAll(List.of(from, to))) {
            return Optional.empty();
        }
        Type source = SparkTypes.flat(from).orElseThrow();
        if (NumberTypes.holds(SparkTypes.flat(to).orElseThrow(), source)) {
            return Optional.of(value.cast(to));
        }
        // Spark casts 2^63 back to the greatest long, so whole numbers are compared as decimals.
        DataType compared = source.isInteger() ? DataTypes.createDecimalType(20, 0) : from;
        Column stored = value.try_cast(to);
        return Optional.of(
                Leaves.unless(functions.not(stored.try_cast(compared).eqNullSafe(value)), stored, value, place));
    }

    /** Spark keeps the length of a text column, and the digits of a database's times, beside the type. */
    private static Column withinLimits(Column value, StructField stored, String destination) {
        Metadata facts = stored.metadata();
        Matcher text = LIMITED_TEXT.matcher(facts.contains(TEXT_TYPE) ? facts.getString(TEXT_TYPE) : "");
        if (text.matches()) {
            int length = Integer.parseInt(text.group(2));
            return Leaves.unless(
                    functions.length(value).gt(length),
                    text.group(1) == null ? functions.rpad(value, length, " ") : value,
                    value,
                    "is too long for the column '" + stored.name() + "' of " + destination + ", which is "
                            + text.group());
        }
        boolean time =
                Set.of(DataTypes.TimestampType, DataTypes.TimestampNTZType).contains(stored.dataType());
        if (time && facts.contains("scale") && facts.getLong("scale") < MICROSECOND_DIGITS) {
            Column micros = functions.date_format(value, "SSSSSS").cast(DataTypes.IntegerType);
            return Leaves.unless(
                    micros.mod((int) Math.pow(10, (double) MICROSECOND_DIGITS - facts.getLong("scale")))
                            .notEqual(0),
                    value,
                    value,
                    "has more digits than the column '" + stored.name() + "' of " + destination + " keeps");
        }
        return value;
    }
}
