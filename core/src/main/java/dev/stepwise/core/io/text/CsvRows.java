package dev.stepwise.core.io.text;

import com.google.common.base.Strings;
import com.google.common.base.Throwables;
import com.google.common.collect.Lists;
import com.univocity.parsers.common.TextParsingException;
import com.univocity.parsers.csv.CsvParser;
import dev.stepwise.core.catalyst.text.FilePart;
import dev.stepwise.core.io.files.Listing;
import dev.stepwise.core.plan.type.Field;
import dev.stepwise.core.schema.ColumnNames;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.input.SequenceReader;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The rows of a CSV file. In an {@link ExactCsv} file, every row and every character counts. */
final class CsvRows implements TextRows {
    /** A further row after the last, which an open quote swallows. No cell holds half a character. */
    private static final String END = "\uDB3E";

    private record Column(int declared, int position, Field field, Cells cells) {}

    private final TextOptions options;
    private final boolean exact;
    private final boolean split;
    private final CsvLayout layout;
    private final CsvParser parser;
    private final RecentText recent;
    private final List<Column> columns = new ArrayList<>();
    private final int leastCells;
    private int toSkip;
    private @Nullable String[] row = new String[0];

    CsvRows(FilePart part, List<Field> fields, List<String> stored, List<Integer> wanted, TextOptions given)
            throws IOException {
        String name = Listing.path(part.file()).getName();
        this.exact = ExactCsv.isOne(name);
        // Stepwise writes a decimal point under any separator.
        this.options = exact ? given.withDecimalPoint() : given;
        this.split = !part.isWhole();
        Decoding text = Decoding.of(part.wholeFile(), options);
        this.layout = CsvInput.layout(name, text.head(), stored, options);
        this.toSkip = part.isFirst() ? layout.leadingRows() : 0;
        List<String> header = layout.header();
        this.leastCells = header.size()
                - (int) Lists.reverse(header).stream()
                        .takeWhile(String::isEmpty)
                        .count();
        List<String> declared = fields.stream().map(Field::column).toList();
        for (int i : wanted) {
            Field field = fields.get(i);
            Cells cells = new Cells(
                    field.column(),
                    field.type(),
                    options,
                    !exact
                            && (layout.separator() == ';'
                                    || (layout.separator() != ','
                                            && field.type().isInteger())));
            ColumnNames.find(field.column(), header, declared)
                    .ifPresent(position -> columns.add(new Column(i, position, field, cells)));
        }
        // Other files may mix their line ends, so there a carriage return is left in the last cell.
        String rowEnd = exact || (layout.lineEnd().equals("\r") && !split) ? layout.lineEnd() : "\n";
        this.parser = layout.parser(options, rowEnd, header.size());
        this.recent = new RecentText(new SequenceReader(
                split ? Decoding.reader(part.ownLines(), options) : text.all(), new StringReader(rowEnd + END)));
        parser.beginParsing(recent);
    }

    @Override
    public boolean next() throws IOException {
        do {
            recent.startRow(parser.getContext().currentChar());
            try {
                row = parser.parseNext();
            } catch (TextParsingException e) {
                throw e.getCause() instanceof ArrayIndexOutOfBoundsException
                        ? new IOException(
                                "a row has over " + CsvLayout.SPARE_CELLS
                                        + " cells more than the header; check its line ends",
                                e)
                        : new IOException(Throwables.getRootCause(e).getMessage(), e);
            }
            if (row == null || (row.length == 1 && END.equals(row[0]))) {
                return false;
            }
        } while (isEmptyRow() || toSkip-- > 0);
        toSkip = 0;
        for (int i = 0; split && i < row.length; i++) {
            if (row[i] != null && row[i].indexOf('\n') >= 0) {
                // Never a mere bad row: in another task, the rest of the cell might pass for rows.
                throw new IllegalArgumentException(
                        "the line '" + Cells.brief(text().lines().findFirst().orElse(""))
                                + "' ends inside quotes. A file this large is split among tasks, and so cannot have line breaks in cells; raise "
                                + options.named("splitAbove") + " to read it whole");
            }
        }
        return true;
    }

    /** In a file of one column, a pair of quotes is how a writer keeps a null from passing for an empty row. */
    private boolean isEmptyRow() {
        boolean keptNull = toSkip == 0 && layout.header().size() == 1 && row.length == 1 && "".equals(row[0]);
        return !exact && !keptNull && CsvLayout.isBlank(row, 0);
    }

    @Override
    public void read(@Nullable Object[] values) {
        for (String cell : row) {
            if (cell != null && isBadlyQuoted(cell)) {
                throw misshapen("a quote that is never closed, or not doubled");
            }
        }
        // Cells may be missing or left over only where they would be empty, as after a trailing separator.
        if (row.length < leastCells || !CsvLayout.isBlank(row, layout.header().size())) {
            throw misshapen(
                    row.length + " cells, but the header has " + layout.header().size());
        }
        for (Column column : columns) {
            String cell = row[column.position];
            values[column.declared] = exact
                    ? ExactCsv.value(cell, column.field.type(), row.length == 1, column.cells)
                    : column.cells.read(plain(cell, column.position == row.length - 1));
        }
    }

    private static @Nullable String plain(@Nullable String cell, boolean last) {
        if (cell == null || cell.indexOf('\r') < 0) {
            return Strings.emptyToNull(cell);
        }
        return Strings.emptyToNull((last && cell.endsWith("\r") ? StringUtils.chop(cell) : cell).replace("\r\n", "\n"));
    }

    /** An open quote runs to the end of the file, or else to a quote that is not doubled; then the parser leaves it in the cell. */
    private boolean isBadlyQuoted(String cell) {
        if (exact || !cell.startsWith("\"") || !(cell.contains("\n") || cell.contains("\\\""))) {
            return cell.endsWith(END);
        }
        String start = StringUtils.substringBefore(cell.replace("\r", "\n"), "\n");
        return cell.endsWith(END)
                || !text().contains('"' + start.replace("\"", options.escape().orElse('"') + "\""));
    }

    private IllegalArgumentException misshapen(String fault) {
        return new IllegalArgumentException("the row '" + Cells.brief(text()) + "' has " + fault
                + (options.escape().isEmpty() && text().contains("\\\"")
                        ? "; if a backslash escapes a quote, say so with " + options.named("escape")
                        : "; check its quotes and separators"));
    }

    @Override
    public String text() {
        String text = recent.rowUpTo(parser.getContext().currentChar());
        return StringUtils.strip(text.replace(END, ""), "\r\n");
    }
}
