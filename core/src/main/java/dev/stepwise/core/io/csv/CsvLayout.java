package dev.stepwise.core.io.csv;

import com.univocity.parsers.csv.CsvParser;
import com.univocity.parsers.csv.CsvParserSettings;
import dev.stepwise.core.schema.ColumnNames;
import java.io.Serializable;
import java.io.StringReader;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How one file is laid out. The header is the row, under any usual separator, that names the most declared columns.
 *
 * @param leadingRows the header and the rows above it, not counting empty ones
 * @param padded whether a space follows each separator, as it does in the header
 */
record CsvLayout(char separator, int leadingRows, List<String> header, boolean padded) implements Serializable {
    private static final List<Character> SEPARATORS = List.of(',', ';', '\t', '|');
    private static final int ROWS_SEARCHED = 50;

    static CsvLayout of(String head, List<String> declared, CsvOptions options) {
        CsvLayout best = new CsvLayout(',', 0, List.of(), false);
        for (char separator : options.separator().map(List::of).orElse(SEPARATORS)) {
            List<List<String>> rows = parse(head.replace("\uFEFF", ""), separator).stream()
                    .filter(row -> !isBlank(row))
                    .limit(ROWS_SEARCHED)
                    .toList();
            for (int i = 0; i < rows.size(); i++) {
                boolean padded = rows.get(i).stream()
                        .skip(1)
                        .allMatch(name ->
                                head.contains(separator + " " + name) || head.contains(separator + " \"" + name));
                CsvLayout candidate = new CsvLayout(
                        separator, i + 1, rows.get(i), padded && rows.get(i).size() > 1);
                if (best.header.isEmpty() || candidate.matches(declared) > best.matches(declared)) {
                    best = candidate;
                }
            }
        }
        return best;
    }

    private long matches(List<String> declared) {
        return declared.stream()
                .filter(name -> header.stream().anyMatch(cell -> ColumnNames.alike(cell, name)))
                .count();
    }

    static List<List<String>> parse(String text, char separator) {
        CsvParserSettings settings = new CsvParserSettings();
        settings.getFormat().setDelimiter(separator);
        settings.setLineSeparatorDetectionEnabled(true);
        settings.setCommentProcessingEnabled(false);
        settings.setReadInputOnSeparateThread(false);
        settings.setMaxCharsPerColumn(-1);
        settings.setMaxColumns(text.length() + 1);
        settings.setNullValue("");
        settings.setEmptyValue("");
        return new CsvParser(settings)
                .parseAll(new StringReader(text)).stream().map(List::of).toList();
    }

    static boolean isBlank(List<? extends @Nullable String> cells) {
        return cells.stream()
                .allMatch(cell -> cell == null || cell.replace("\uFEFF", "").isBlank());
    }
}
