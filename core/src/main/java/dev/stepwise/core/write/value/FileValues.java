package dev.stepwise.core.write.value;

import dev.stepwise.core.QueryException;
import dev.stepwise.core.io.text.ExactCsv;
import java.nio.charset.Charset;
import java.time.LocalDate;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/** Keeps a format of files from changing a value: by its options, by an encoding, or else by failing the write. */
public final class FileValues {
    /** Spark's own patterns drop the microseconds, and its CSV writer trims text. Spark reads what these options write. */
    private static final Map<String, String> EXACT_TEXT = Map.of(
            "timestampFormat", ExactCsv.INSTANT,
            "timestampNTZFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSSSS",
            "ignoreLeadingWhiteSpace", "false",
            "ignoreTrailingWhiteSpace", "false");

    private FileValues() {}

    /** The user's options, over those that keep values exact. */
    public static Map<String, String> options(String format, Map<String, String> given) {
        Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        all.putAll(format.matches("(?i)csv|json") ? EXACT_TEXT : Map.of());
        all.putAll(given);
        all.remove("path");
        return all;
    }

    /** A column of the files, as Spark's own reader will read it back. */
    public static Column guarded(Column value, StructField field, String format, Map<String, String> options) {
        DataType type = field.dataType();
        String place = "in the column '" + field.name() + "' would not read back unchanged from " + format + " files";
        return switch (format.toLowerCase(Locale.ROOT)) {
            case "orc" ->
                type.existsRecursively(FileValues::isRebased)
                        ? Leaves.changed(
                                value,
                                type,
                                type,
                                field.name(),
                                (leaf, from, to, path) -> isRebased(from)
                                        ? Leaves.unless(
                                                isInCalendarGap(leaf),
                                                leaf,
                                                leaf,
                                                place + ", whose calendar lacks that day")
                                        : leaf)
                        : value;
            case "json" -> {
                refuse(
                        type.existsRecursively(part -> part instanceof MapType map && !isPrintable(map.keyType())),
                        "the keys " + place);
                yield value;
            }
            case "csv" -> {
                refuse(type.equals(DataTypes.BinaryType), "the bytes " + place + "; Sink.csv(folder) can store them");
                String lost = Boolean.parseBoolean(options.get("multiLine")) ? "\\A\\z|\\r" : "\\A\\z|[\\r\\n]";
                yield type instanceof StringType
                        ? Leaves.unless(
                                value.rlike(lost),
                                value,
                                value,
                                place + "; Sink.csv(folder) can store empty text and line breaks")
                        : value;
            }
            default -> value;
        };
    }

    /** Text in another encoding than Unicode's, whose writer would put a question mark for a character that it lacks. */
    public static Column encodable(Column value, StructField field, Map<String, String> options) {
        String encoding = options.getOrDefault("encoding", options.getOrDefault("charset", "UTF-8"));
        if (encoding.matches("(?i)UTF.*") || !(field.dataType() instanceof StringType)) {
            return value;
        }
        UDF1<@Nullable String, Boolean> isLost =
                text -> text != null && !Charset.forName(encoding).newEncoder().canEncode(text);
        return Leaves.unless(
                functions.udf(isLost, DataTypes.BooleanType).apply(value),
                value,
                value,
                "in the column '" + field.name() + "' cannot be written in " + encoding);
    }

    private static void refuse(boolean broken, String message) {
        if (broken) {
            throw new QueryException(message);
        }
    }

    private static boolean isRebased(DataType type) {
        return type.equals(DataTypes.DateType) || type.equals(DataTypes.TimestampType);
    }

    /** ORC counts days by the Julian calendar up to 4 October 1582, after which comes the 15th. An instant's day depends on a zone. */
    private static Column isInCalendarGap(Column time) {
        return time.cast(DataTypes.DateType).between(LocalDate.of(1582, 10, 5), LocalDate.of(1582, 10, 14));
    }

    /** Spark writes the key of a JSON object as its internal value prints. */
    private static boolean isPrintable(DataType key) {
        return key instanceof StringType || key instanceof NumericType || key.equals(DataTypes.BooleanType);
    }
}
