package dev.stepwise.core.profile;

import dev.stepwise.core.catalyst.table.StoredColumn;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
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
import org.apache.parquet.schema.Type;

/** The footer of a Parquet file. */
record ParquetFooter(FileStatus file, ParquetMetadata metadata) implements Footer {
    private static final int BYTES_PER_CHUNK = 600;

    static Footer read(Configuration hadoop, FileStatus file, LongConsumer account) throws IOException {
        try (ParquetFileReader reader =
                ParquetFileReader.open(HadoopInputFile.fromStatus(file, hadoop), options(hadoop, file))) {
            account.accept(BYTES_PER_CHUNK
                    * reader.getRowGroups().stream()
                            .mapToLong(group -> group.getColumns().size())
                            .sum());
            return new ParquetFooter(file, reader.getFooter());
        }
    }

    private static ParquetReadOptions options(Configuration hadoop, FileStatus file) {
        return HadoopReadOptions.builder(hadoop, file.getPath())
                .withUseHadoopVectoredIo(false)
                .build();
    }

    @Override
    public List<Long> groups() {
        return metadata.getBlocks().stream().map(BlockMetaData::getRowCount).toList();
    }

    @Override
    public boolean isIndexed() {
        return metadata.getBlocks().stream()
                .flatMap(group -> group.getColumns().stream())
                .allMatch(chunk -> chunk.getOffsetIndexReference() != null);
    }

    @Override
    public boolean has(StoredColumn column) {
        return field(column).isPresent();
    }

    private MessageType schema() {
        return metadata.getFileMetaData().getSchema();
    }

    private Optional<Type> field(StoredColumn column) {
        List<Type> fields = schema().getFields();
        return column
                .among(
                        fields.stream().map(Type::getName).toList(),
                        fields.stream()
                                .map(field -> field.getId() == null
                                        ? OptionalInt.empty()
                                        : OptionalInt.of(field.getId().intValue()))
                                .toList())
                .stream()
                .mapToObj(fields::get)
                .findFirst();
    }

    private static Stream<ColumnChunkMetaData> chunks(BlockMetaData group, Type field) {
        return group.getColumns().stream()
                .filter(chunk -> chunk.getPath().toArray()[0].equals(field.getName()));
    }

    @Override
    public Optional<Bytes> bytes(StoredColumn column) {
        Type field = field(column).orElseThrow();
        Bytes total = Bytes.NONE;
        for (ColumnChunkMetaData chunk : metadata.getBlocks().stream()
                .flatMap(group -> chunks(group, field))
                .toList()) {
            OptionalLong values = decodedBytes(chunk);
            if (values.isEmpty()) {
                return Optional.empty();
            }
            // A repeated field needs no group around it, so the path alone does not show that it is a list.
            int levels = chunk.getPath().size()
                    - 1
                    + schema().getMaxRepetitionLevel(chunk.getPath().toArray());
            total = total.plus(Bytes.of(values.getAsLong(), chunk.getValueCount(), levels));
        }
        return Optional.of(total);
    }

    /** A leaf has an entry for each element, and one for a list without any. */
    @Override
    public long elements(StoredColumn column) {
        Type field = field(column).orElseThrow();
        return metadata.getBlocks().stream()
                .mapToLong(group -> chunks(group, field)
                        .mapToLong(ColumnChunkMetaData::getValueCount)
                        .min()
                        .orElse(0))
                .sum();
    }

    @Override
    public void read(Configuration hadoop, StoredColumn column, List<Run> runs, Target target)
            throws IOException, InterruptedException {
        try (ParquetFileReader reader =
                new ParquetFileReader(hadoop, file.getPath(), metadata, options(hadoop, file))) {
            new ParquetColumn(reader, new MessageType("sample", field(column).orElseThrow()), target).read(runs);
        }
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
