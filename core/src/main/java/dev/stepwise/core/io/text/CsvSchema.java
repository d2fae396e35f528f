package dev.stepwise.core.io.text;

import static java.util.Objects.requireNonNull;

import dev.stepwise.core.io.files.Listing;
import dev.stepwise.core.plan.type.NumberTypes;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.schema.SparkTypes;
import java.math.BigDecimal;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** Suggests column types for a CSV file from its first rows. */
public final class CsvSchema {
    private static final List<Type> TRIED = List.of(
            Type.Atom.LONG,
            NumberTypes.GENERAL,
            Type.Atom.DOUBLE,
            Type.Atom.DATE,
            Type.Atom.DATE_TIME,
            Type.Atom.INSTANT,
            Type.Atom.BOOLEAN);

    /** As in a postcode, which a number would spoil. */
    private static final Pattern LEADING_ZERO = Pattern.compile("0\\d+");

    private CsvSchema() {}

    public static StructType of(SparkSession spark, CsvInput input) {
        String head = Listing.of(spark, input.paths(), List.of())
                .first()
                .inspect((file, hadoop) -> CsvHead.text(file, hadoop, input.options()))
                .stream()
                .findFirst()
                .orElse("");
        CsvLayout layout = CsvLayout.widest(head, input.options());
        List<List<String>> rows =
                CsvLayout.parse(head.substring(0, head.lastIndexOf('\n') + 1), layout.separator(), layout.padded())
                        .stream()
                        .filter(row -> !CsvLayout.isBlank(row))
                        .skip(layout.leadingRows())
                        .filter(row -> row.size() >= layout.header().size())
                        .toList();
        Cells cells = new Cells(input.options(), layout.separator());
        StructType schema = new StructType();
        for (int i = 0; i < layout.header().size(); i++) {
            int column = i;
            List<String> values = rows.stream()
                    .map(row -> row.get(column).strip())
                    .filter(cell -> !cell.isEmpty())
                    .toList();
            if (!layout.header().get(i).isBlank()) {
                schema = schema.add(layout.header().get(i).strip(), SparkTypes.of(type(values, cells)));
            }
        }
        return schema;
    }

    private static Type type(List<String> values, Cells cells) {
        Type type = TRIED.stream()
                .filter(tried -> !values.isEmpty() && values.stream().allMatch(value -> reads(value, tried, cells)))
                .findFirst()
                .orElse(Type.Atom.STRING);
        if (!(type instanceof Type.Decimal)) {
            return type;
        }
        List<BigDecimal> numbers = values.stream()
                .map(value ->
                        ((BigDecimal) requireNonNull(cells.read(value, type, convention -> {}))).stripTrailingZeros())
                .toList();
        int scale =
                Math.max(2, numbers.stream().mapToInt(BigDecimal::scale).max().orElseThrow());
        int whole = numbers.stream()
                .mapToInt(number -> number.precision() - number.scale())
                .max()
                .orElseThrow();
        return new Type.Decimal(whole + scale <= 16 ? 18 : Type.Decimal.MAX_PRECISION, scale);
    }

    private static boolean reads(String value, Type type, Cells cells) {
        try {
            return !LEADING_ZERO.matcher(value).matches() && cells.read(value, type, convention -> {}) != null;
        } catch (IllegalArgumentException e) {
            return false;
        }
    }
}
