package dev.stepwise.core.io;

import dev.stepwise.core.catalyst.FileRelations;
import dev.stepwise.core.catalyst.SessionState;
import dev.stepwise.core.catalyst.write.FileFormats;
import dev.stepwise.core.folder.FolderContents;
import dev.stepwise.core.folder.FolderReader;
import dev.stepwise.core.schema.Globs;
import dev.stepwise.core.session.SessionOptions;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Keeps each kind of binding from reading a part of a write to a folder. It needs a classic session. */
public final class WholeReads {
    private WholeReads() {}

    public static FolderReader reader(SparkSession spark, List<String> paths) {
        return reader(spark, paths.stream().map(Path::new).toList(), Map.of());
    }

    private static FolderReader reader(SparkSession spark, List<Path> paths, Map<String, String> options) {
        Configuration hadoop = SessionState.hadoopConfiguration(spark);
        options.forEach(hadoop::set);
        return new FolderReader(paths, hadoop, new SessionOptions(spark).writeTimeout());
    }

    static Dataset<Row> ofFormat(SparkSession spark, FormatInput input, Supplier<Dataset<Row>> load) {
        if (!FileFormats.isPlain(spark, input.format())) {
            return load.get();
        }
        List<Path> paths = Stream.concat(
                        input.paths().stream(),
                        Stream.ofNullable(input.options().get("path")))
                .map(Path::new)
                .toList();
        return reader(spark, paths, input.options()).whenIdle(load);
    }

    /** A table is listed anew if Stepwise writes it, since Spark may have cached a listing from the middle of a commit. */
    static Dataset<Row> ofTable(Dataset<Row> table) {
        return checked(FileRelations.guarded(table, folder -> guard(table.sparkSession(), folder), true));
    }

    /** The Dataset keeps the files that Spark has listed for it. */
    static Dataset<Row> ofDataset(Dataset<Row> rows) {
        return checked(FileRelations.guarded(rows, folder -> guard(rows.sparkSession(), folder), false));
    }

    private static Dataset<Row> checked(Dataset<Row> rows) {
        for (FileRelations.Listed listed : FileRelations.listed(rows)) {
            List<Path> folders = listed.roots().stream()
                    .map(root -> listed.files().contains(root) ? root.getParent() : root)
                    .map(FolderContents::tableOf)
                    .distinct()
                    .map(WholeReads::withoutGlobs)
                    .toList();
            reader(rows.sparkSession(), folders, listed.options()).check(listed.files());
        }
        return rows;
    }

    private static Path withoutGlobs(Path path) {
        return new Path(Globs.literal(path.toString()));
    }

    private static FileRelations.Guard guard(SparkSession spark, Path folder) {
        FolderReader reader = reader(spark, List.of(withoutGlobs(folder)), Map.of());
        // Refuses now, and not first in the pre-pass, which would take that for a lost estimate.
        reader.whenIdle(() -> folder);
        return new FileRelations.Guard() {
            @Override
            public boolean applies() {
                return reader.hasLog();
            }

            @Override
            public <T> T list(Supplier<T> listing) {
                return reader.whenIdle(listing);
            }
        };
    }
}
