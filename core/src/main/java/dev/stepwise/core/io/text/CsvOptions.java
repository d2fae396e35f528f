package dev.stepwise.core.io.text;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What a CSV file cannot be relied on to show. An option that is not set is worked out from the file.
 *
 * @param splitAbove the size past which a file is read by several tasks, and so cannot have line breaks in quotes
 */
public record CsvOptions(
        @Nullable Character separator,
        String encoding,
        @Nullable String datePattern,
        @Nullable Character decimalMark,
        long splitAbove)
        implements Serializable {
    public static final CsvOptions DEFAULT = new CsvOptions(null, "UTF-8", null, null, 256 << 20);
}
