package dev.stepwise.tests.write;

import static dev.stepwise.dsl.Dsl.*;
import static dev.stepwise.tests.write.EntryTable.ENTRY;

import dev.stepwise.annotations.Table;
import dev.stepwise.core.io.files.Listing;
import dev.stepwise.core.write.Written;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.dsl.table.Binding;
import dev.stepwise.dsl.table.Source;
import dev.stepwise.tests.support.Results;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** A table with a few rows for each day. */
final class Log {
    @Table
    record Entry(long id, int day, @Nullable String text) {}

    private Log() {}

    /** One row for each day, with the day as its id. */
    static Binding<EntryCols> days(String text, int... days) {
        return ENTRY.list(
                IntStream.of(days).mapToObj(day -> new Entry(day, day, text)).toList());
    }

    /** Each row as its day and text. */
    static List<String> lines(Stepwise stepwise, Source<EntryCols> entries) {
        return Results.lines(stepwise, from(entries).select(e -> row(e.day, e.text))).stream()
                .sorted()
                .toList();
    }

    /** Rows whose text is this SQL of their id. */
    static Binding<EntryCols> generated(SparkSession spark, int rows, String day, String text) {
        return ENTRY.dataset(
                spark.range(0, rows, 1, 4).selectExpr("id", "CAST(" + day + " AS INT) AS day", text + " AS text"));
    }

    static List<Long> sizes(Written written) {
        return written.files().stream()
                .map(file -> Listing.path(file.replace(" ", "%20")).toUri().getPath())
                .map(path -> Path.of(path).toFile().length())
                .toList();
    }
}
