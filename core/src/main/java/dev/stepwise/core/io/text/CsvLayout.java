package dev.stepwise.core.io.text;

import static java.util.stream.Collectors.toSet;

import com.univocity.parsers.csv.CsvParser;
import com.univocity.parsers.csv.CsvParserSettings;
import dev.stepwise.core.schema.ColumnNames;
import java.io.Serializable;
import java.io.StringReader;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How one file is laid out. The header is the row, under any usual separator, that names the most declared columns.
 *
 * @param leadingRows the header and the rows above it, not counting empty ones
 * @param padded whether a space follows each separator, as it does in the header
 * @param lineEnd the first in the file
 */
record CsvLayout(char separator, int leadingRows, List<String> header, boolean padded, String lineEnd)
        implements Serializable {
    static final int SPARE_CELLS = 1000;

    private static final List<Character> SEPARATORS = List.of(',', ';', '\t', '|');
    private static final Pattern LINE_END = Pattern.compile("\\r\\n?|\\n");
    private static final int ROWS_SEARCHED = 50;

    /** Where no columns are declared, the header is the first row with the most cells filled. */
    static CsvLayout of(String head, List<String> declared, TextOptions options) {
        Matcher firstEnd = LINE_END.matcher(head);
        String lineEnd = firstEnd.find() ? firstEnd.group() : "\n";
        Set<String> wanted = declared.stream().map(ColumnNames::normal).collect(toSet());
        List<String> given = options.withoutHeader()
                .map(names -> names.isEmpty() ? declared : names)
                .orElse(null);
        CsvLayout best = new CsvLayout(',', 0, given == null ? List.of() : given, false, lineEnd);
        long most = Long.MIN_VALUE;
        for (char separator : options.separator().map(List::of).orElse(SEPARATORS)) {
            List<List<String>> rows = new CsvLayout(separator, 0, List.of(), true, lineEnd)
                    .rows(head, options)
                    .limit(given == null ? ROWS_SEARCHED : 1)
                    .toList();
            for (int i = 0; i < rows.size(); i++) {
                List<String> row = rows.get(i);
                long score = given != null
                        ? -Math.abs(row.size() - given.size())
                        : row.stream()
                                .map(ColumnNames::normal)
                                .filter(name -> wanted.isEmpty() ? !name.isEmpty() : wanted.contains(name))
                                .distinct()
                                .count();
                if (score > most) {
                    most = score;
                    best = given != null
                            ? new CsvLayout(separator, 0, given, false, lineEnd)
                            : new CsvLayout(separator, i + 1, row, isPadded(head, separator, row), lineEnd);
                }
                if (!wanted.isEmpty() && score == wanted.size()) {
                    return best;
                }
            }
        }
        return best;
    }

    private static boolean isPadded(String head, char separator, List<String> header) {
        String line = head.lines()
                .filter(text -> header.stream().allMatch(text::contains))
                .findFirst()
                .orElse("");
        return header.size() > 1
                && header.stream()
                        .skip(1)
                        .allMatch(name ->
                                line.contains(separator + " " + name) || line.contains(separator + " \"" + name));
    }

    /** The rows of a file's head that are not empty, with their cells stripped. */
    Stream<List<String>> rows(String head, TextOptions options) {
        CsvParser parser = parser(options, "\n", head.length());
        parser.beginParsing(new StringReader(lineEnd.equals("\r") ? head.replace('\r', '\n') : head));
        return Stream.iterate(parser.parseNext(), row -> row != null, row -> parser.parseNext())
                .filter(row -> !isBlank(row, 0))
                .map(row -> Stream.of(row)
                        .map(cell -> cell == null ? "" : cell.strip())
                        .toList());
    }

    /** It gives null for an empty cell without quotes. */
    CsvParser parser(TextOptions options, String rowEnd, int cells) {
        CsvParserSettings settings = new CsvParserSettings();
        settings.getFormat().setDelimiter(separator);
        settings.getFormat().setLineSeparator(rowEnd);
        // Left to itself, the parser takes a NUL for the escape of a quote's escape. No cell holds half a character.
        settings.getFormat().setCharToEscapeQuoteEscaping(options.escape().orElse('\uDB3D'));
        settings.getFormat().setQuoteEscape(options.escape().orElse('"'));
        settings.setCommentProcessingEnabled(false);
        settings.setReadInputOnSeparateThread(false);
        settings.setInputBufferSize(16 << 10);
        settings.setIgnoreLeadingWhitespaces(padded);
        settings.setIgnoreTrailingWhitespaces(false);
        settings.setMaxCharsPerColumn(-1);
        settings.setMaxColumns(cells + SPARE_CELLS);
        settings.setEmptyValue("");
        return new CsvParser(settings);
    }

    static boolean isBlank(@Nullable String[] cells, int from) {
        for (int i = from; i < cells.length; i++) {
            if (cells[i] != null && !cells[i].isBlank()) {
                return false;
            }
        }
        return true;
    }
}
