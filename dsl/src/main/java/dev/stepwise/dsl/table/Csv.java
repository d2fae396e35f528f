package dev.stepwise.dsl.table;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Lists;
import dev.stepwise.core.io.Input;
import dev.stepwise.core.io.csv.CsvInput;
import dev.stepwise.core.io.csv.CsvOptions;
import java.nio.charset.Charset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Optional;

/** CSV files, with the options that settle what a file cannot show by itself. */
public final class Csv {
    private final List<String> paths;
    private final CsvOptions options;

    private Csv(List<String> paths, CsvOptions options) {
        this.paths = paths;
        this.options = options;
    }

    public static Csv files(String path, String... more) {
        return new Csv(List.copyOf(Lists.asList(path, more)), CsvOptions.DEFAULT);
    }

    /** Needed only for one other than comma, semicolon, tab or bar. */
    public Csv separator(char separator) {
        return new Csv(
                paths,
                new CsvOptions(
                        Optional.of(separator), options.encoding(), options.datePattern(), options.decimalMark()));
    }

    /** UTF-8 by default. */
    public Csv encoding(Charset encoding) {
        return new Csv(
                paths,
                new CsvOptions(options.separator(), encoding.name(), options.datePattern(), options.decimalMark()));
    }

    /** A {@link DateTimeFormatter} pattern for days, such as {@code dd/MM/yyyy}. */
    public Csv datePattern(String pattern) {
        checkArgument(!DateTimeFormatter.ofPattern(pattern).toString().isEmpty(), "the date pattern is empty");
        return new Csv(
                paths,
                new CsvOptions(options.separator(), options.encoding(), Optional.of(pattern), options.decimalMark()));
    }

    /** A point or a comma; the other then groups thousands. */
    public Csv decimalMark(char mark) {
        checkArgument(mark == '.' || mark == ',', "a decimal mark is '.' or ','");
        return new Csv(
                paths,
                new CsvOptions(options.separator(), options.encoding(), options.datePattern(), Optional.of(mark)));
    }

    Input input() {
        return new CsvInput(paths, options);
    }
}
