package dev.stepwise.core.io.csv;

import java.util.Optional;

/** What a CSV file cannot be relied on to show. An empty option is worked out from the file. */
public record CsvOptions(
        Optional<Character> separator, String encoding, Optional<String> datePattern, Optional<Character> decimalMark) {
    public static final CsvOptions DEFAULT =
            new CsvOptions(Optional.empty(), "UTF-8", Optional.empty(), Optional.empty());
}
