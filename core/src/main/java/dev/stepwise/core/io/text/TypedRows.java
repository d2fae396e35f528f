package dev.stepwise.core.io.text;

import dev.stepwise.core.QueryException;
import dev.stepwise.core.io.Reading;
import dev.stepwise.core.io.files.Listing;
import dev.stepwise.core.plan.type.Field;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.BiFunction;
import java.util.stream.StreamSupport;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.jspecify.annotations.Nullable;

/**
 * Gives each line its declared columns, or deals with it as a bad row.
 *
 * @param parsed the columns to fill; the others stay null
 * @param fileAt where a row holds its file's path, after which come the values of the {@code inFolders} columns
 */
record TypedRows(
        LineParser parser,
        List<Field> fields,
        Set<Integer> parsed,
        int fileAt,
        List<Integer> inFolders,
        Reading.BadRows badRows)
        implements MapPartitionsFunction<Row, Row> {
    private static final Cells FOLDER_NAMES = Cells.ofMachineText();

    @Override
    public Iterator<Row> call(Iterator<Row> rows) {
        BiFunction<String, Row, Optional<LineParser.Line>> lines = parser.start();
        return StreamSupport.stream(Spliterators.spliteratorUnknownSize(rows, Spliterator.ORDERED), false)
                .<Row>mapMulti((row, out) -> lines.apply(row.getString(fileAt), row)
                        .flatMap(line -> typed(line, row))
                        .ifPresent(out))
                .iterator();
    }

    private Optional<Row> typed(LineParser.Line line, Row row) {
        String where = "";
        try {
            line.checkShape();
            @Nullable Object[] values = new Object[fields.size()];
            for (int i = 0; i < values.length; i++) {
                if (parsed.contains(i)) {
                    where = fields.get(i).column();
                    values[i] = value(line, row, i);
                }
            }
            return badRows == Reading.BadRows.LIST ? Optional.empty() : Optional.of(RowFactory.create(values));
        } catch (IllegalArgumentException e) {
            String file = Listing.shown(row.getString(fileAt));
            String reason = (where.isEmpty() ? "" : "column '" + where + "': ") + e.getMessage();
            return switch (badRows) {
                case FAIL -> throw new QueryException(file + (where.isEmpty() ? ": " : ", ") + reason);
                case SKIP -> Optional.empty();
                case LIST -> Optional.of(RowFactory.create(file, line.text(), reason));
            };
        }
    }

    private @Nullable Object value(LineParser.Line line, Row row, int column) {
        Field field = fields.get(column);
        int folder = inFolders.indexOf(column);
        Object own = line.value(column);
        Object value = folder < 0
                ? own
                : FOLDER_NAMES.read(row.getString(fileAt + 1 + folder), field.type(), convention -> {});
        if (own != null && !own.equals(value)) {
            throw new IllegalArgumentException(
                    "the value '" + own + "' is not the '" + value + "' of its folder's name");
        }
        if (value == null && !field.nullable()) {
            throw new IllegalArgumentException("the row '" + Cells.brief(line.text())
                    + "' has no value; fill it in, or declare the column @Nullable");
        }
        return value;
    }
}
