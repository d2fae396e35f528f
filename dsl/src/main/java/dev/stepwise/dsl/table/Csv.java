package dev.stepwise.dsl.table;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Lists;
import dev.stepwise.core.io.text.CsvInput;
import dev.stepwise.core.io.text.CsvOptions;
import java.nio.charset.Charset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import org.apache.spark.network.util.JavaUtils;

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
                        separator,
                        options.encoding(),
                        options.datePattern(),
                        options.decimalMark(),
                        options.splitAbove()));
    }

    /** UTF-8 by default. */
    public Csv encoding(Charset encoding) {
        return new Csv(
                paths,
                new CsvOptions(
                        options.separator(),
                        encoding.name(),
                        options.datePattern(),
                        options.decimalMark(),
                        options.splitAbove()));
    }

    /** A {@link DateTimeFormatter} pattern for days, such as {@code dd/MM/yyyy}. */
    public Csv datePattern(String pattern) {
        checkArgument(!DateTimeFormatter.ofPattern(pattern).toString().isEmpty(), "the date pattern is empty");
        return new Csv(
                paths,
                new CsvOptions(
                        options.separator(), options.encoding(), pattern, options.decimalMark(), options.splitAbove()));
    }

    /** A point or a comma; the other then groups thousands. */
    public Csv decimalMark(char mark) {
        checkArgument(mark == '.' || mark == ',', "a decimal mark is '.' or ','");
        return new Csv(
                paths,
                new CsvOptions(
                        options.separator(), options.encoding(), options.datePattern(), mark, options.splitAbove()));
    }

    /** The size past which a file is read by several tasks, and so cannot have line breaks in cells; 256 MB by default. */
    public Csv splitAbove(String size) {
        return new Csv(
                paths,
                new CsvOptions(
                        options.separator(),
                        options.encoding(),
                        options.datePattern(),
                        options.decimalMark(),
                        JavaUtils.byteStringAsBytes(size)));
    }

    CsvInput input() {
        return new CsvInput(paths, options);
    }
}
