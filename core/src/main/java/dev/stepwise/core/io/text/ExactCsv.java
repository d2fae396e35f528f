package dev.stepwise.core.io.text;

import static org.apache.spark.sql.functions.lit;

import dev.stepwise.core.plan.type.Type;
import java.util.HexFormat;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import org.jspecify.annotations.Nullable;

/**
 * The cells of the CSV files that Stepwise writes, which read back as they were and cannot run as formulas. A file is read by these
 * rules only if its name says so, since in any other an apostrophe is just text.
 */
public final class ExactCsv {
    /** Stands before the extension. */
    private static final String SUFFIX = ".stepwise";

    /** Spark's own pattern drops the microseconds. */
    public static final String INSTANT = "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXXXX";

    /** What a spreadsheet would compute, but for a plain number. */
    private static final String FORMULA = "(?![-+][0-9 .,]*\\z)[-+=@\\t\\r]";

    /** Text gets one more apostrophe if it matches this. The replacement character is here because stored files have it escaped. */
    private static final String ESCAPED = "\\A(?='*+" + FORMULA + "|'++\\z|(?s:.*)\uFFFD)";

    private static final Pattern WAS_ESCAPED = Pattern.compile(ESCAPED);

    private ExactCsv() {}

    /** What goes before the extension; nothing if the writer's options change how cells are spelt. Those with a point are Hadoop's. */
    public static String suffix(Map<String, String> options) {
        return options.entrySet().stream()
                        .allMatch(
                                option -> (option.getKey() + "=" + option.getValue())
                                        .matches(
                                                "(?is)(sep|delimiter|compression|codec|encoding|charset|[^=]*\\.[^=]*)=.*|header=true|escape=\"|lineSep=\r?\n"))
                ? SUFFIX
                : "";
    }

    static boolean isOne(String fileName) {
        return fileName.contains(SUFFIX + ".csv");
    }

    /**
     * The cell for a value.
     *
     * @param alone whether it is the only one of its row, which as an empty line would be lost
     */
    public static Column cell(Column value, DataType type, boolean alone) {
        boolean bytes = type.equals(DataTypes.BinaryType);
        Column text =
                functions.regexp_replace(bytes ? functions.hex(value) : value, ESCAPED + (alone ? "|\\A\\z" : ""), "'");
        Column cell = bytes || type instanceof StringType ? text : value;
        // A time that is cast to text would lose its offset.
        Column printed = type.equals(DataTypes.TimestampType)
                ? functions.date_format(cell, INSTANT)
                : cell.cast(DataTypes.StringType);
        return alone ? functions.coalesce(printed, lit("")) : cell;
    }

    /** Undoes {@link #cell}. The parser gives null for an empty cell without quotes. */
    static @Nullable Object value(@Nullable String cell, Type type, boolean alone, Cells cells) {
        if (cell == null || (alone && cell.isEmpty())) {
            return null;
        }
        boolean escaped = cell.startsWith("'")
                && (cell.length() == 1 || WAS_ESCAPED.matcher(cell.substring(1)).lookingAt());
        String text = escaped ? cell.substring(1) : cell;
        return type == Type.Atom.BINARY ? cells.bytes(text, HexFormat.of()::parseHex, "hexadecimal") : cells.read(text);
    }
}
