package dev.stepwise.core.profile;

import dev.stepwise.core.catalyst.table.StoredColumn;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.LongConsumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.orc.BinaryColumnStatistics;
import org.apache.orc.ColumnStatistics;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.StringColumnStatistics;
import org.apache.orc.StripeInformation;
import org.apache.orc.TypeDescription;

/**
 * The footer of an ORC file.
 *
 * @param statistics of each column and each part of one, by its id in the schema
 */
record OrcFooter(
        FileStatus file,
        TypeDescription schema,
        List<StripeInformation> stripes,
        List<ColumnStatistics> statistics,
        int stride)
        implements Footer {
    private static final int BYTES_PER_ENTRY = 300;
    private static final String ID = "iceberg.id";

    /** The widest value that is not text. */
    private static final int DECIMAL_BYTES = 16;

    static Footer read(Configuration hadoop, FileStatus file, LongConsumer account) throws IOException {
        try (Reader reader = open(hadoop, file)) {
            List<ColumnStatistics> statistics = List.of(reader.getStatistics());
            account.accept((long) BYTES_PER_ENTRY
                    * (statistics.size() + reader.getStripes().size()));
            return new OrcFooter(
                    file, reader.getSchema(), reader.getStripes(), statistics, Math.max(1, reader.getRowIndexStride()));
        }
    }

    private static Reader open(Configuration hadoop, FileStatus file) throws IOException {
        return OrcFile.createReader(
                file.getPath(),
                OrcFile.readerOptions(hadoop)
                        .filesystem(new PlainReads(file.getPath().getFileSystem(hadoop)))
                        .maxLength(file.getLen()));
    }

    @Override
    public List<Long> groups() {
        return stripes.stream().map(StripeInformation::getNumberOfRows).toList();
    }

    @Override
    public boolean isIndexed() {
        return stride > 1;
    }

    @Override
    public boolean has(StoredColumn column) {
        return position(column).isPresent();
    }

    private OptionalInt position(StoredColumn column) {
        return column.among(
                schema.getFieldNames(),
                schema.getChildren().stream()
                        .map(field -> field.getAttributeValue(ID))
                        .map(id -> id == null ? OptionalInt.empty() : OptionalInt.of(Integer.parseInt(id)))
                        .toList());
    }

    private TypeDescription field(StoredColumn column) {
        return schema.getChildren().get(position(column).orElseThrow());
    }

    @Override
    public Optional<Bytes> bytes(StoredColumn column) {
        return bytes(field(column), 0, statistics.get(0).getNumberOfValues());
    }

    /** Of a part that has so many values, nulls included. */
    private Optional<Bytes> bytes(TypeDescription part, int levels, long values) {
        if (part.getCategory().isPrimitive()) {
            ColumnStatistics own = statistics.get(part.getId());
            long length = switch (part.getCategory()) {
                case STRING, CHAR, VARCHAR -> own instanceof StringColumnStatistics text ? text.getSum() : -1;
                case BINARY -> own instanceof BinaryColumnStatistics binary ? binary.getSum() : -1;
                case DECIMAL -> values * DECIMAL_BYTES;
                default -> 0;
            };
            return length < 0 ? Optional.empty() : Optional.of(Bytes.of(length, values, levels));
        }
        boolean repeats = part.getCategory() != TypeDescription.Category.STRUCT;
        Optional<Bytes> total = Optional.of(Bytes.NONE);
        for (TypeDescription child : part.getChildren()) {
            Optional<Bytes> own = repeats
                    ? elements(part).flatMap(count -> bytes(child, levels + 2, values + count))
                    : bytes(child, levels + 1, values);
            total = total.flatMap(sum -> own.map(sum::plus));
        }
        return total;
    }

    @Override
    public long elements(StoredColumn column) {
        return elements(field(column)).orElse(0L);
    }

    /** Only elements that are not null are counted, so the count is known only where there are no others. */
    private Optional<Long> elements(TypeDescription list) {
        return Optional.ofNullable(list.getChildren())
                .map(children -> statistics.get(children.get(0).getId()))
                .filter(elements -> !elements.hasNull())
                .map(ColumnStatistics::getNumberOfValues);
    }

    @Override
    public void read(Configuration hadoop, StoredColumn column, List<Run> runs, Target target)
            throws IOException, InterruptedException {
        StripeInformation stripe = stripes.get(runs.get(0).rowGroup());
        double share =
                (double) stripe.getNumberOfRows() / (double) statistics.get(0).getNumberOfValues();
        // The reader fetches the column's whole stripe, and decompresses only what it needs.
        long stored =
                (long) (share * (double) statistics.get(field(column).getId()).getBytesOnDisk());
        Closeable room = target.memory().reading(stored > 0 ? stored : stripe.getDataLength() / schema.getMaximumId());
        try (room;
                Reader reader = open(hadoop, file)) {
            new OrcColumn(reader, position(column).orElseThrow(), target).read(runs);
        }
    }
}
