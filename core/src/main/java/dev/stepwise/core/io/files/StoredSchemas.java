package dev.stepwise.core.io.files;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.orc.OrcFile;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.spark.sql.types.StructType;

/** Tells the schemas of Parquet and ORC files apart. */
final class StoredSchemas {
    private static final String UNREADABLE = "";

    /** Files of one schema. */
    record Group(StructType schema, List<String> files) {}

    private StoredSchemas() {}

    static List<Group> groups(String format, Listing listing) {
        List<String> stored = listing.inspect((file, hadoop) -> storedSchema(format, file, hadoop));
        // A broken file fails the query only if it is read.
        String usual = stored.stream()
                .filter(schema -> !schema.equals(UNREADABLE))
                .findFirst()
                .orElse(UNREADABLE);
        return listing
                .grouped(stored.stream()
                        .map(schema -> schema.equals(UNREADABLE) ? usual : schema)
                        .toList())
                .entrySet()
                .stream()
                .map(group -> {
                    String example = listing.files().get(stored.indexOf(group.getKey()));
                    return new Group(
                            listing.spark()
                                    .read()
                                    .format(format)
                                    .load(Listing.withoutGlobs(example))
                                    .schema(),
                            group.getValue());
                })
                .toList();
    }

    /** A digest, since a driver cannot hold a long schema for each of many files. */
    private static String storedSchema(String format, Path file, Configuration hadoop) {
        try {
            if (format.equals("orc")) {
                try (var reader = OrcFile.createReader(file, OrcFile.readerOptions(hadoop))) {
                    return digest(reader.getSchema().toJson());
                }
            }
            try (ParquetFileReader reader = ParquetFileReader.open(
                    HadoopInputFile.fromPath(file, hadoop),
                    HadoopReadOptions.builder(hadoop, file)
                            .withMetadataFilter(ParquetMetadataConverter.SKIP_ROW_GROUPS)
                            .build())) {
                return digest(reader.getFileMetaData().getSchema().toString());
            }
        } catch (IOException | RuntimeException e) {
            return UNREADABLE;
        }
    }

    private static String digest(String text) {
        return UUID.nameUUIDFromBytes(text.getBytes(StandardCharsets.UTF_8)).toString();
    }
}
