package dev.stepwise.core.profile;

import dev.stepwise.core.catalyst.ParquetListing;
import dev.stepwise.core.stats.Count;
import dev.stepwise.core.stats.Width;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * The footers of a table's files or, where there are many, of some spread over the listing.
 *
 * @param scale the table's bytes over those of the files that were read
 * @param files all that the table has
 */
record Footers(Configuration hadoop, List<Footer> read, double scale, int files) {
    private static final int MOST_FILES = 24;
    private static final int BYTES_PER_CHUNK = 600;

    /** A value inside a list or struct takes a cell of its own, and padding. */
    private static final int NESTED_CELL = 16;

    /** At each level around it, it may also be alone in an array or a struct, with that one's header. */
    private static final int MOST_PER_LEVEL = 32;

    record Footer(ParquetListing.DataFile file, ParquetMetadata metadata) {}

    static Optional<Footers> read(ParquetListing listing, Resources resources) {
        Configuration hadoop = listing.hadoopConfiguration();
        List<ParquetListing.DataFile> all = listing.files().stream()
                .sorted(Comparator.comparing(file -> file.status().getPath()))
                .toList();
        int count = Math.min(MOST_FILES, all.size());
        List<Callable<Footer>> tasks = IntStream.range(0, count)
                .mapToObj(i -> all.get((int) ((long) i * (all.size() - 1) / Math.max(1, count - 1))))
                .<Callable<Footer>>map(file -> () -> new Footer(
                        file,
                        resources
                                .kept()
                                .of(
                                        List.of(file),
                                        "footer",
                                        ParquetMetadata.class,
                                        resources.memory(),
                                        account -> Budget.attempt(() -> footer(hadoop, file, account)))
                                .orElseThrow()))
                .toList();
        List<Footer> read = resources.budget().read(tasks).stream()
                .flatMap(Optional::stream)
                .toList();
        if (read.isEmpty() && !all.isEmpty()) {
            return Optional.empty();
        }
        double scale =
                all.isEmpty() ? 1 : bytes(all.stream()) / bytes(read.stream().map(Footer::file));
        return Optional.of(new Footers(hadoop, read, scale, all.size()));
    }

    private static ParquetMetadata footer(Configuration hadoop, ParquetListing.DataFile file, LongConsumer account)
            throws IOException {
        try (ParquetFileReader reader =
                ParquetFileReader.open(HadoopInputFile.fromStatus(file.status(), hadoop), options(hadoop, file))) {
            account.accept(BYTES_PER_CHUNK
                    * reader.getRowGroups().stream()
                            .mapToLong(group -> group.getColumns().size())
                            .sum());
            return reader.getFooter();
        }
    }

    static ParquetReadOptions options(Configuration hadoop, ParquetListing.DataFile file) {
        return HadoopReadOptions.builder(hadoop, file.status().getPath())
                .withUseHadoopVectoredIo(false)
                .build();
    }

    private static double bytes(Stream<ParquetListing.DataFile> files) {
        return files.mapToDouble(file -> (double) file.status().getLen()).sum();
    }

    Stream<BlockMetaData> rowGroups() {
        return read.stream().flatMap(footer -> footer.metadata().getBlocks().stream());
    }

    /** Whether counts are bounds. */
    private boolean isComplete() {
        return read.size() == files;
    }

    long rowsRead() {
        return rowGroups().mapToLong(BlockMetaData::getRowCount).sum();
    }

    Count rows() {
        double rows = (double) rowsRead() * scale;
        return isComplete()
                ? Count.exactly(rows)
                : new Count(rows, rows * 1.5, Count.UNBOUNDED, Count.Evidence.METADATA);
    }

    /** Empty where an encoding hides the size: a dictionary can make a column a hundredth of what it is in memory. */
    Optional<Width> width(String column) {
        double usual = 0;
        double most = 0;
        boolean found = false;
        for (Footer footer : read) {
            MessageType schema = footer.metadata().getFileMetaData().getSchema();
            for (ColumnChunkMetaData chunk : chunks(footer, column)) {
                OptionalLong values = decodedBytes(chunk);
                if (values.isEmpty()) {
                    return Optional.empty();
                }
                // A repeated field needs no group around it, so the path alone does not show that it is a list.
                int levels = chunk.getPath().size()
                        - 1
                        + schema.getMaxRepetitionLevel(chunk.getPath().toArray());
                usual += (double) values.getAsLong() + (levels > 0 ? (double) chunk.getValueCount() * NESTED_CELL : 0);
                most += (double) values.getAsLong() + (double) chunk.getValueCount() * levels * MOST_PER_LEVEL;
                found = true;
            }
        }
        return found
                ? Optional.of(
                        new Width(usual / (double) Math.max(1, rowsRead()), isComplete() ? most : Count.UNBOUNDED))
                : Optional.empty();
    }

    /** A leaf has an entry for each element, and one for a list without any. */
    Optional<Double> listLength(String column) {
        double entries = rowGroups()
                .mapToLong(group -> group.getColumns().stream()
                        .filter(chunk -> isOf(chunk, column))
                        .mapToLong(ColumnChunkMetaData::getValueCount)
                        .min()
                        .orElse(0))
                .sum();
        return entries == 0 ? Optional.empty() : Optional.of(entries / (double) rowsRead());
    }

    private static boolean isOf(ColumnChunkMetaData chunk, String column) {
        return chunk.getPath().toArray()[0].equalsIgnoreCase(column);
    }

    private static List<ColumnChunkMetaData> chunks(Footer footer, String column) {
        return footer.metadata().getBlocks().stream()
                .flatMap(group -> group.getColumns().stream())
                .filter(chunk -> isOf(chunk, column))
                .toList();
    }

    private static OptionalLong decodedBytes(ColumnChunkMetaData chunk) {

        if (chunk.getPrimitiveType().getPrimitiveTypeName() != PrimitiveTypeName.BINARY) {
            return OptionalLong.of(
                    chunk.getValueCount() * chunk.getPrimitiveType().getTypeLength());
        }
        var sizes = chunk.getSizeStatistics();
        if (sizes != null
                && sizes.isValid()
                && sizes.getUnencodedByteArrayDataBytes().orElse(0L) > 0) {
            return OptionalLong.of(sizes.getUnencodedByteArrayDataBytes().orElseThrow());
        }
        boolean packed = chunk.getEncodings().stream()
                .anyMatch(encoding -> encoding.usesDictionary() || encoding == Encoding.DELTA_BYTE_ARRAY);
        return packed ? OptionalLong.empty() : OptionalLong.of(chunk.getTotalUncompressedSize());
    }
}
