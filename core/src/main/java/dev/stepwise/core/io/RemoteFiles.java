package dev.stepwise.core.io;

import dev.stepwise.core.log.Secrets;
import dev.stepwise.core.schema.Binder;
import dev.stepwise.core.schema.Globs;
import dev.stepwise.core.schema.SchemaGaps;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** Keeps a column that only some files have from being null over Spark Connect, where the server alone can see the files. */
public final class RemoteFiles {
    private RemoteFiles() {}

    /** Binds rows whose schema the server has merged from those of all files. */
    public static Dataset<Row> boundMerged(Reading reading, Dataset<Row> rows, String source) {
        StructType schema = rows.schema();
        List<String> problems = new ArrayList<>(
                Binder.check(schema, reading.table(), reading.mayLack()).problems());
        problems.addAll(SchemaGaps.spellings(schema, SchemaGaps.namesIn(schema, reading.fields()), reading.mayLack()));
        if (!problems.isEmpty()) {
            throw Binder.mismatch(reading.table(), source, problems);
        }
        return reading.bound(rows, source);
    }

    /** Refuses a Dataset that lacks a declared column which some of its Parquet or ORC files have. */
    static void check(Reading reading, Dataset<?> rows) {
        if (!Binder.check(rows.schema(), reading.table(), reading.mayLack()).lacks()) {
            return;
        }
        List<String> all = Stream.of(rows.inputFiles()).sorted().toList();
        for (String format : List.of("parquet", "orc")) {
            List<String> files =
                    all.stream().filter(file -> file.endsWith("." + format)).toList();
            if (files.size() > 1) {
                check(reading, rows.schema(), format, files);
            }
        }
    }

    private static void check(Reading reading, StructType read, String format, List<String> files) {
        String[] paths = files.stream()
                .map(URI::create)
                .map(file -> Globs.literal(file.getScheme() + ":" + file.getSchemeSpecificPart()))
                .toArray(String[]::new);
        StructType first = reading.spark().read().format(format).load(paths[0]).schema();
        StructType merged = reading.spark()
                .read()
                .format(format)
                .option("mergeSchema", true)
                .load(paths)
                .schema();
        List<String> problems = new ArrayList<>(missed(reading, read, merged));
        // Spark has seen the columns of the first file, so a query that lacks one has dropped it.
        problems.removeAll(missed(reading, read, first));
        if (!problems.isEmpty()) {
            problems.add("bind the files with " + format + "(path), or read them with the option mergeSchema");
            throw Binder.mismatch(
                    reading.table(), "a file read together with " + Secrets.paths(List.of(paths[0])), problems);
        }
    }

    private static List<String> missed(Reading reading, StructType read, StructType stored) {
        return SchemaGaps.between(read, stored, SchemaGaps.namesIn(read, reading.fields()), reading.mayLack(), false)
                .problems();
    }
}
