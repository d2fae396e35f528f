package dev.stepwise.samples.files;

import com.google.common.base.CaseFormat;
import dev.stepwise.core.QueryException;
import dev.stepwise.core.log.Messages;
import dev.stepwise.core.schema.Globs;
import dev.stepwise.dsl.table.Csv;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import picocli.CommandLine.Option;

/** The options of {@link Csv}, on the command line. */
final class CsvFlags {
    @Option(names = "--date-pattern", paramLabel = "PATTERN", description = "Such as dd/MM/yyyy")
    private Optional<String> datePattern = Optional.empty();

    @Option(names = "--decimal-mark", paramLabel = "MARK", description = "A point or a comma")
    private Optional<Character> decimalMark = Optional.empty();

    @Option(names = "--encoding", paramLabel = "NAME", description = "Such as windows-1252; UTF-8 by default")
    private Optional<Charset> encoding = Optional.empty();

    @Option(names = "--separator", paramLabel = "CHARACTER", description = "If it is no comma, semicolon, tab or bar")
    private Optional<Character> separator = Optional.empty();

    @Option(names = "--split-above", paramLabel = "SIZE", description = "Larger files cannot have line breaks in cells")
    private Optional<String> splitAbove = Optional.empty();

    /** The shell has already expanded what was meant as a pattern. */
    static String literal(String path) {
        return Files.exists(Path.of(path)) ? Globs.literal(path) : path;
    }

    Csv files(List<String> paths) {
        Csv csv = Csv.files(
                literal(paths.get(0)),
                paths.stream().skip(1).map(CsvFlags::literal).toArray(String[]::new));
        try {
            csv = datePattern.map(csv::datePattern).orElse(csv);
            csv = decimalMark.map(csv::decimalMark).orElse(csv);
            csv = encoding.map(csv::encoding).orElse(csv);
            csv = separator.map(csv::separator).orElse(csv);
            return splitAbove.map(csv::splitAbove).orElse(csv);
        } catch (IllegalArgumentException e) {
            throw new QueryException(Messages.firstLine(e), e);
        }
    }

    /** The same refusal, naming these options in place of the Java methods, and without the line of this program. */
    static QueryException reworded(QueryException refusal) {
        return new QueryException(
                Pattern.compile("Csv\\.(\\w+)\\(\\.\\.\\.\\)")
                        .matcher(String.valueOf(refusal.getMessage()).replaceAll("\\w+\\.java:\\d+: ", ""))
                        .replaceAll(
                                method -> "--" + CaseFormat.LOWER_CAMEL.to(CaseFormat.LOWER_HYPHEN, method.group(1)))
                        .replaceAll("mayLack\\(\"(\\w+)\"\\)", "--may-lack $1"),
                refusal);
    }
}
