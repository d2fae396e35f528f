package dev.stepwise.core.io.text;

import com.google.common.base.Strings;
import com.univocity.parsers.csv.CsvParser;
import com.univocity.parsers.csv.CsvWriter;
import com.univocity.parsers.csv.CsvWriterSettings;
import dev.stepwise.core.QueryException;
import dev.stepwise.core.io.files.Listing;
import dev.stepwise.core.plan.type.Type;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/**
 * The rows of CSV files of one layout. Spark's CSV reader gives a row's cells, then its text if their number was wrong. A file
 * that is split comes as the bytes of each line instead, since that reader would not tell of a line that ends inside quotes.
 *
 * @param positions of each declared column in the header, or -1
 * @param exactLineEnd empty unless the files are {@link ExactCsv}, in which every row and every character counts
 * @param unendedLines the last lines of files that lack a final line feed, each with the line feed before it
 */
record CsvLines(
        CsvLayout layout,
        List<Type> types,
        List<Integer> positions,
        Cells cells,
        String encoding,
        boolean split,
        boolean compressed,
        String exactLineEnd,
        Set<String> unendedLines)
        implements LineParser {
    /** A further cell after a line, which an open quote swallows. */
    private static final String END = "\uFFFF";

    @Override
    public BiFunction<String, Row, Optional<Line>> start() {
        Map<String, Integer> rowsSeen = new HashMap<>();
        Map<List<Object>, String> conventions = new HashMap<>();
        CsvParser lineParser = CsvLayout.parser(
                layout.separator(), layout.padded(), layout.header().size());
        return (file, row) -> {
            List<String> text = split ? cellsOfLine(row.getAs(0), file, lineParser) : cellsOf(row);
            boolean atStart = row.getLong(split ? 1 : layout.header().size() + 1) == 0;
            return (!isExact() && CsvLayout.isBlank(text))
                            || (atStart && rowsSeen.merge(file, 1, Integer::sum) <= layout.leadingRows())
                    ? Optional.empty()
                    : Optional.of(new CsvLine(this, text, file, conventions));
        };
    }

    private boolean isExact() {
        return !exactLineEnd.isEmpty();
    }

    private List<String> cellsOf(Row row) {
        int width = layout.header().size();
        if (!row.isNullAt(width)) {
            return CsvLayout.parse(row.getString(width), layout.separator(), layout.padded()).stream()
                    .flatMap(List::stream)
                    .toList();
        }
        List<String> text = new ArrayList<>(width);
        for (int i = 0; i < width; i++) {
            if (isExact()) {
                text.add(
                        row.isNullAt(i)
                                ? ""
                                : row.getString(i).isEmpty() && width > 1
                                        ? ExactCsv.EMPTY
                                        : row.getString(i).replace(exactLineEnd, "\n"));
                continue;
            }
            String cell = Strings.nullToEmpty(row.getString(i)).replace("\r\n", "\n");
            // The carriage return before a line feed is left in the last cell.
            text.add(i == width - 1 && cell.endsWith("\r") ? cell.substring(0, cell.length() - 1) : cell);
        }
        return text;
    }

    private List<String> cellsOfLine(byte[] bytes, String file, CsvParser lineParser) {
        String line = new String(bytes, Charset.forName(encoding));
        List<String> text = List.of(lineParser.parseLine(line + layout.separator() + END));
        if (!text.get(text.size() - 1).equals(END)) {
            // Never a mere bad row: the rest of the cell might pass for rows.
            throw new QueryException(Listing.shown(file) + ": the line '" + Cells.brief(line)
                    + "' ends inside quotes. A file this large is split among tasks, and so cannot have line breaks in cells; "
                    + "raise Csv.splitAbove(...) to read it whole");
        }
        return text.subList(0, text.size() - 1);
    }

    private record CsvLine(CsvLines of, List<String> row, String file, Map<List<Object>, String> conventions)
            implements Line {
        @Override
        public String text() {
            CsvWriterSettings settings = new CsvWriterSettings();
            settings.getFormat().setDelimiter(of.layout.separator());
            settings.trimValues(false);
            settings.setQuoteEscapingEnabled(true);
            settings.setMaxColumns(row.size() + 1);
            return new CsvWriter(settings).writeRowToString(row);
        }

        /** Cells may be missing or left over only where they would be empty, as after a trailing separator. */
        @Override
        public void checkShape() {
            List<String> header = of.layout.header();
            int shared = Math.min(row.size(), header.size());
            if (!CsvLayout.isBlank(row.subList(shared, row.size()))
                    || !CsvLayout.isBlank(header.subList(shared, header.size()))) {
                throw new IllegalArgumentException(
                        "the row that starts with '" + Cells.brief(row.get(0)) + "' has " + row.size()
                                + " cells, but the header has " + header.size() + "; check its quotes and separators");
            }
            if (!of.isExact() && row.stream().anyMatch(this::hasSwallowedRows)) {
                throw new IllegalArgumentException(
                        "a quote in the row that starts with '" + Cells.brief(row.get(0)) + "' is never closed");
            }
        }

        /** An open quote runs to the file's end or else to the next quote, and then the parser leaves it in the cell. */
        private boolean hasSwallowedRows(String cell) {
            int lastLine = cell.lastIndexOf('\n');
            return lastLine >= 0
                    && (cell.endsWith("\n") || cell.startsWith("\"") || couldEndFile(cell.substring(lastLine)))
                    && cell.chars().filter(c -> c == of.layout.separator()).count()
                            >= Math.max(1, of.layout.header().size() - 1);
        }

        /** The end of a compressed file is not known, so there any line that has a row's number of cells counts. */
        private boolean couldEndFile(String line) {
            return of.unendedLines.contains(line)
                    || (of.compressed
                            && line.chars()
                                            .filter(c -> c == of.layout.separator())
                                            .count()
                                    == of.layout.header().size() - 1);
        }

        @Override
        public @Nullable Object value(int column) {
            int position = of.positions.get(column);
            if (position < 0 || row.get(position).isEmpty()) {
                return null;
            }
            Optional<Object> escaped =
                    of.isExact() ? ExactCsv.value(row.get(position), of.types.get(column)) : Optional.empty();
            return escaped.isPresent()
                    ? escaped.get()
                    : of.cells.read(row.get(position), of.types.get(column), convention -> {
                        String earlier = conventions.putIfAbsent(List.of(file, column), convention);
                        if (earlier != null && !earlier.equals(convention)) {
                            throw new IllegalArgumentException(
                                    "has " + convention + ", but an earlier one was read with " + earlier
                                            + "; settle it with Csv.decimalMark(...) or Csv.datePattern(...)");
                        }
                    });
        }
    }
}
