package dev.stepwise.core.profile;

import dev.stepwise.core.catalyst.PlainValues;
import dev.stepwise.core.plan.type.Type;
import java.io.Closeable;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.DummyRecordConverter;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.internal.column.columnindex.OffsetIndexBuilder;
import org.apache.parquet.internal.filter2.columnindex.RowRanges;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Reads chosen runs of rows of one column of one file, as {@link PlainValues}. */
final class ParquetColumn {
    private static final long EPOCH_JULIAN_DAY = 2_440_588;
    private static final long MICROS_PER_DAY = 86_400_000_000L;

    /** Consecutive rows of one row group. */
    record Run(int rowGroup, long first, int rows) {}

    private final ParquetFileReader file;
    private final MessageType schema;
    private final ColumnDescriptor column;
    private final boolean bytes;
    private final SampleMemory memory;

    ParquetColumn(ParquetFileReader file, MessageType schema, Type type, SampleMemory memory) {
        this.memory = memory;
        this.file = file;
        this.schema = schema;
        this.column = schema.getColumns().get(0);
        this.bytes = type == Type.Atom.BINARY;
        file.setRequestedSchema(schema);
    }

    /** The runs are of one row group, ascending and disjoint. */
    void read(List<Run> runs, boolean indexed, Consumer<@Nullable Object> values)
            throws IOException, InterruptedException {
        ColumnChunkMetaData chunk = file.getRowGroups().get(runs.get(0).rowGroup()).getColumns().stream()
                .filter(c -> Arrays.equals(c.getPath().toArray(), column.getPath()))
                .findFirst()
                .orElseThrow();
        for (PageBatch batch :
                PageBatch.of(runs, chunk, indexed ? Optional.of(file) : Optional.empty(), memory.limit())) {
            Closeable room = memory.reading(batch.bytes());
            try (room) {
                readAtOnce(batch.runs(), indexed, values);
            }
        }
    }

    private void readAtOnce(List<Run> runs, boolean indexed, Consumer<@Nullable Object> values) throws IOException {
        int group = runs.get(0).rowGroup();
        var metadata = file.getRowGroups().get(group);
        try (PageReadStore pages = indexed
                ? file.readFilteredRowGroup(group, ranges(runs, metadata.getRowCount()))
                : file.readRowGroup(group)) {
            ColumnReader reader = new ColumnReadStoreImpl(
                            new FlatPages(pages, memory.limit()),
                            new DummyRecordConverter(schema).getRootConverter(),
                            schema,
                            file.getFileMetaData().getCreatedBy())
                    .getColumnReader(column);
            long row = 0;
            for (Run run : runs) {
                for (; !indexed && row < run.first(); row++) {
                    if (isPresent(reader)) {
                        reader.skip();
                    }
                    reader.consume();
                }
                for (int i = 0; i < run.rows(); i++, row++) {
                    values.accept(isPresent(reader) ? value(reader) : null);
                    reader.consume();
                }
            }
        }
    }

    private boolean isPresent(ColumnReader reader) {
        return reader.getCurrentDefinitionLevel() == column.getMaxDefinitionLevel();
    }

    /** Parquet builds ranges only from pages, so each run and each gap is described to it as a page. */
    private static RowRanges ranges(List<Run> runs, long rowCount) {
        OffsetIndexBuilder pages = OffsetIndexBuilder.getBuilder();
        for (Run run : runs) {
            pages.add(0L, 0, run.first());
            pages.add(0L, 0, run.first() + run.rows());
        }
        return RowRanges.create(
                rowCount, IntStream.range(0, runs.size()).map(i -> 2 * i).iterator(), pages.build());
    }

    private Object value(ColumnReader reader) {
        LogicalTypeAnnotation meaning = column.getPrimitiveType().getLogicalTypeAnnotation();
        return switch (column.getPrimitiveType().getPrimitiveTypeName()) {
            case BOOLEAN -> reader.getBoolean();
            case FLOAT -> (double) reader.getFloat();
            case DOUBLE -> reader.getDouble();
            case INT32 -> integer(reader.getInteger(), meaning);
            case INT64 -> integer(reader.getLong(), meaning);
            case INT96 -> {
                NanoTime time = NanoTime.fromBinary(reader.getBinary());
                yield (time.getJulianDay() - EPOCH_JULIAN_DAY) * MICROS_PER_DAY + time.getTimeOfDayNanos() / 1000;
            }
            case BINARY, FIXED_LEN_BYTE_ARRAY ->
                meaning instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation decimal
                        ? new BigDecimal(new BigInteger(reader.getBinary().getBytes()), decimal.getScale())
                        : bytes
                                ? ByteBuffer.wrap(reader.getBinary().getBytes())
                                : reader.getBinary().toStringUsingUTF8();
        };
    }

    private static Object integer(long value, @Nullable LogicalTypeAnnotation meaning) {
        if (meaning instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation decimal) {
            return BigDecimal.valueOf(value, decimal.getScale());
        }
        boolean millis = meaning instanceof LogicalTypeAnnotation.TimestampLogicalTypeAnnotation time
                && time.getUnit() == LogicalTypeAnnotation.TimeUnit.MILLIS;
        return millis ? value * 1000 : value;
    }
}
