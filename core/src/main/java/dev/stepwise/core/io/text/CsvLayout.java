package dev.stepwise.core.io.text;

import com.univocity.parsers.csv.CsvParser;
import com.univocity.parsers.csv.CsvParserSettings;
import dev.stepwise.core.schema.ColumnNames;
import java.io.Serializable;
import java.io.StringReader;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * How one file is laid out. The header is the row, under any usual separator, that names the most declared columns.
 *
 * @param leadingRows the header and the rows above it, not counting empty ones
 * @param padded whether a space follows each separator, as it does in the header
 * @param lineFeeds whether lines end in a line feed, after a carriage return or not; otherwise in a carriage return alone
 */
record CsvLayout(char separator, int leadingRows, List<String> header, boolean padded, boolean lineFeeds)
        implements Serializable {
    private static final List<Character> SEPARATORS = List.of(',', ';', '\t', '|');
    private static final int ROWS_SEARCHED = 50;
    private static final int SPARE_CELLS = 1000;

    static CsvLayout of(String head, List<String> declared, CsvOptions options) {
        return best(
                head,
                options,
                header -> declared.stream()
                        .filter(name -> ColumnNames.has(header, name))
                        .count());
    }

    /** Where no columns are declared, the header is the first row with the most cells filled. */
    static CsvLayout widest(String head, CsvOptions options) {
        return best(
                head,
                options,
                header -> header.stream().filter(cell -> !cell.isBlank()).count());
    }

    private static CsvLayout best(String head, CsvOptions options, ToLongFunction<List<String>> score) {
        CsvLayout best = new CsvLayout(',', 0, List.of(), false, true);
        for (char separator : options.separator() == null ? SEPARATORS : List.of(options.separator())) {
            List<List<String>> rows = parse(head.replace("\uFEFF", ""), separator, true).stream()
                    .filter(row -> !isBlank(row))
                    .limit(ROWS_SEARCHED)
                    .toList();
            for (int i = 0; i < rows.size(); i++) {
                List<String> row = rows.get(i).stream().map(String::strip).toList();
                if (best.header.isEmpty() || score.applyAsLong(row) > score.applyAsLong(best.header)) {
                    boolean padded = row.size() > 1
                            && row.stream()
                                    .skip(1)
                                    .allMatch(name -> head.contains(separator + " " + name)
                                            || head.contains(separator + " \"" + name));
                    best = new CsvLayout(separator, i + 1, row, padded, head.contains("\n") || !head.contains("\r"));
                }
            }
        }
        return best;
    }

    static List<List<String>> parse(String text, char separator, boolean padded) {
        return parser(separator, padded, text.length())
                .parseAll(new StringReader(text.replaceAll("\r\n?", "\n")))
                .stream()
                .map(List::of)
                .toList();
    }

    static CsvParser parser(char separator, boolean padded, int cells) {
        CsvParserSettings settings = new CsvParserSettings();
        settings.getFormat().setDelimiter(separator);
        settings.getFormat().setLineSeparator("\n");
        settings.setCommentProcessingEnabled(false);
        settings.setReadInputOnSeparateThread(false);
        settings.setInputBufferSize(8 << 10);
        settings.setIgnoreLeadingWhitespaces(padded);
        settings.setIgnoreTrailingWhitespaces(false);
        settings.setMaxCharsPerColumn(-1);
        settings.setMaxColumns(cells + SPARE_CELLS);
        settings.setNullValue("");
        settings.setEmptyValue("");
        return new CsvParser(settings);
    }

    static boolean isBlank(List<? extends @Nullable String> cells) {
        return cells.stream()
                .allMatch(cell -> cell == null || cell.replace("\uFEFF", "").isBlank());
    }
}
