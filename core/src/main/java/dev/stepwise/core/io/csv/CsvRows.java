package dev.stepwise.core.io.csv;

import com.google.common.base.Strings;
import dev.stepwise.core.QueryException;
import dev.stepwise.core.plan.Quantities;
import dev.stepwise.core.plan.type.Field;
import dev.stepwise.core.plan.type.Type;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.jspecify.annotations.Nullable;

/**
 * Turns the text rows of Spark's reader into typed ones. Each input row has the file's cells, then the raw text if the
 * count of cells was wrong, the file's path, and where in the file the task began.
 */
record CsvRows(CsvLayout layout, List<Field> fields, List<Integer> positions, CsvCells cells, boolean split)
        implements MapPartitionsFunction<Row, Row> {

    @Override
    public Iterator<Row> call(Iterator<Row> rows) {
        int width = layout.header().size();
        Map<String, Integer> seen = new HashMap<>();
        Map<String, String> conventions = new HashMap<>();
        return StreamSupport.stream(Spliterators.spliteratorUnknownSize(rows, Spliterator.ORDERED), false)
                .<Row>mapMulti((row, out) -> {
                    String file = row.getString(width + 1);
                    List<? extends @Nullable String> text = row.isNullAt(width)
                            ? IntStream.range(0, width).mapToObj(row::getString).toList()
                            : CsvLayout.parse(row.getString(width), layout.separator()).stream()
                                    .findFirst()
                                    .orElse(List.of());
                    if (!CsvLayout.isBlank(text)
                            && (row.getLong(width + 2) > 0
                                    || seen.merge(file, 1, Integer::sum) > layout.leadingRows())) {
                        checkShape(text, file);
                        out.accept(RowFactory.create(IntStream.range(0, fields.size())
                                .mapToObj(i -> value(cell(row, positions.get(i)), fields.get(i), file, conventions))
                                .toArray()));
                    }
                })
                .iterator();
    }

    /** Spark takes a file's line ends from its first line, and leaves a later line's carriage return in the last cell. */
    private @Nullable String cell(Row row, int position) {
        String cell = row.getString(position);
        return cell != null
                        && cell.endsWith("\r")
                        && position == layout.header().size() - 1
                ? Strings.emptyToNull(cell.substring(0, cell.length() - 1))
                : cell;
    }

    /** Cells may be missing or left over only where they would be empty, as after a trailing separator. */
    private void checkShape(List<? extends @Nullable String> text, String file) {
        List<String> header = layout.header();
        int shared = Math.min(text.size(), header.size());
        if (!CsvLayout.isBlank(text.subList(shared, text.size()))
                || !CsvLayout.isBlank(header.subList(shared, header.size()))) {
            throw new QueryException(file + ": the row that starts with '" + text.get(0) + "' has " + text.size()
                    + " cells, but the header has " + header.size()
                    + "; check its quotes and separators"
                    + (split
                            ? ". In a file over " + Quantities.bytes(CsvInput.SPLIT_ABOVE)
                                    + ", a cell cannot hold a line break"
                            : ""));
        }
        String last = text.get(text.size() - 1);
        if (last != null
                && last.endsWith("\n")
                && last.chars().filter(c -> c == layout.separator()).count() >= Math.max(1, header.size() - 1)) {
            throw new QueryException(
                    file + ": a quote in the row that starts with '" + text.get(0) + "' is never closed");
        }
    }

    private @Nullable Object value(@Nullable String cell, Field field, String file, Map<String, String> conventions) {
        try {
            return cell == null || (cell.isBlank() && field.type() != Type.Atom.STRING)
                    ? null
                    : cells.read(cell, field.type(), convention -> {
                        String earlier = conventions.putIfAbsent(file + "\n" + field.column(), convention);
                        if (earlier != null && !earlier.equals(convention)) {
                            throw new IllegalArgumentException(
                                    "has " + convention + ", but an earlier one was read with " + earlier
                                            + "; settle it with Csv.decimalMark(...) or Csv.datePattern(...)");
                        }
                    });
        } catch (IllegalArgumentException e) {
            throw new QueryException(
                    file + ", column '" + field.column() + "': the value '" + cell + "' " + e.getMessage());
        }
    }
}
