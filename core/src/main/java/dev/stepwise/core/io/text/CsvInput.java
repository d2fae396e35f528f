package dev.stepwise.core.io.text;

import static java.util.stream.Collectors.toSet;

import dev.stepwise.core.QueryException;
import dev.stepwise.core.io.Input;
import dev.stepwise.core.io.OpenedTable;
import dev.stepwise.core.io.Reading;
import dev.stepwise.core.io.files.Headers;
import dev.stepwise.core.io.files.Listing;
import dev.stepwise.core.io.text.CsvHead.Kind;
import dev.stepwise.core.log.Secrets;
import dev.stepwise.core.plan.type.Field;
import dev.stepwise.core.schema.Binder;
import dev.stepwise.core.schema.ColumnNames;
import dev.stepwise.core.session.Sessions;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** CSV files, folders or globs. The head of each file shows its layout, and the files of each layout are read together. */
public record CsvInput(List<String> paths, CsvOptions options) implements Input {
    @Override
    public OpenedTable open(Reading reading) {
        Sessions.requireClassic(
                reading.spark(),
                "Parsing CSV files",
                "bind them with format(\"csv\", options, path), for Spark's own reader");
        List<String> nested = reading.fields().stream()
                .filter(field -> field.type().isNested())
                .map(field -> "column '" + field.column() + "' is " + field.type() + ", which CSV cannot hold")
                .toList();
        if (!nested.isEmpty()) {
            throw Binder.mismatch(reading.table(), describe(), nested);
        }
        Listing found = Listing.of(reading.spark(), paths, reading.fields());
        List<String> declared = reading.fields().stream().map(Field::column).toList();
        CsvOptions given = options;
        List<CsvHead> heads = found.inspect((file, hadoop) -> CsvHead.of(file, hadoop, declared, given));
        Map<Kind, List<String>> kinds =
                found.grouped(heads.stream().map(CsvHead::kind).toList());
        Map<String, List<String>> headers = new LinkedHashMap<>();
        kinds.forEach(
                (kind, files) -> headers.put(files.get(0), legible(kind.layout().header(), files.get(0), declared)));
        Listing listing = found.given(headers.values());
        Headers.lacking(reading, listing, headers);
        Set<String> unended = heads.stream()
                .map(CsvHead::unendedLine)
                .filter(line -> !line.isEmpty())
                .collect(toSet());
        return new TextSource(
                        reading,
                        listing,
                        kinds.entrySet().stream()
                                .map(kind -> group(reading, kind.getKey(), kind.getValue(), unended))
                                .toList(),
                        kinds.keySet().stream().anyMatch(Kind::compressed)
                                ? OptionalLong.empty()
                                : OptionalLong.of(
                                        heads.stream().mapToLong(CsvHead::bytes).sum()))
                .source();
    }

    private List<String> legible(List<String> header, String file, List<String> declared) {
        if (header.isEmpty()) {
            throw new QueryException(Listing.shown(file) + " is empty, without even a header");
        }
        if (header.stream().anyMatch(cell -> cell.contains("\uFFFD") || cell.contains("\0"))
                && !declared.stream().allMatch(name -> ColumnNames.has(header, name))) {
            throw new QueryException(Listing.shown(file) + " is not " + options.encoding()
                    + " text; name its encoding with Csv.encoding(...)");
        }
        return header;
    }

    private TextSource.Group group(Reading reading, Kind kind, List<String> files, Set<String> unended) {
        CsvLayout layout = kind.layout();
        CsvLines lines = new CsvLines(
                layout,
                reading.fields().stream().map(Field::type).toList(),
                reading.fields().stream()
                        .map(field -> ColumnNames.find(
                                        field.column(),
                                        layout.header(),
                                        reading.fields().stream()
                                                .map(Field::column)
                                                .toList())
                                .orElse(-1))
                        .toList(),
                // Stepwise writes a decimal point under any separator.
                new Cells(options, kind.isExact() ? ',' : layout.separator()),
                options.encoding(),
                kind.split(),
                kind.compressed(),
                kind.exactLineEnd(),
                unended);
        if (kind.split()) {
            return TextSource.Group.ofLines(reading.spark(), files, lines);
        }
        StructType text = new StructType();
        for (int i = 0; i < layout.header().size(); i++) {
            text = text.add("_stepwise_cell" + i, DataTypes.StringType);
        }
        return new TextSource.Group(
                files,
                reading.spark()
                        .read()
                        .format("csv")
                        .option("columnNameOfCorruptRecord", "_stepwise_misshapen")
                        .option("sep", String.valueOf(layout.separator()))
                        .option("encoding", options.encoding())
                        .option("escape", "\"")
                        .option("ignoreLeadingWhiteSpace", layout.padded())
                        // Left to itself, the reader takes the first line's ending for that of all.
                        .options(layout.lineFeeds() ? Map.of("lineSep", "\n") : Map.<String, String>of())
                        // No cell holds half a character. So only an empty cell without quotes is null,
                        // and the parser does not take a NUL for its escape.
                        .options(
                                kind.isExact()
                                        ? Map.of(
                                                "lineSep",
                                                kind.exactLineEnd(),
                                                "nullValue",
                                                "\uD800",
                                                "charToEscapeQuoteEscaping",
                                                "\uD800")
                                        : Map.<String, String>of())
                        .option("multiLine", true),
                text.add("_stepwise_misshapen", DataTypes.StringType),
                lines);
    }

    @Override
    public boolean isText() {
        return true;
    }

    @Override
    public String describe() {
        return Secrets.paths(paths);
    }
}
