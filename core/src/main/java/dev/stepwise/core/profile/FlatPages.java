package dev.stepwise.core.profile;

import java.util.Optional;
import java.util.PrimitiveIterator;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.page.PageReader;

/**
 * The pages of a column that does not repeat. Writers call its absent repetition levels bit-packed, and Parquet then unpacks
 * nothing for every row that is skipped, which is a third of a sample's time. Called RLE, they cost nothing. A page that is too large to decompress ends the read.
 */
record FlatPages(PageReadStore stored, long largestPage) implements PageReadStore {
    @Override
    public PageReader getPageReader(ColumnDescriptor column) {
        PageReader pages = stored.getPageReader(column);
        return new PageReader() {
            @Override
            public DictionaryPage readDictionaryPage() {
                return pages.readDictionaryPage();
            }

            @Override
            public long getTotalValueCount() {
                return pages.getTotalValueCount();
            }

            @Override
            public DataPage readPage() {
                DataPage page = pages.readPage();
                if (page != null && page.getUncompressedSize() > largestPage) {
                    throw new SampleMemory.Exceeded();
                }
                return page instanceof DataPageV1 v1
                                && page.getFirstRowIndex().isPresent()
                                && column.getMaxRepetitionLevel() == 0
                        ? new DataPageV1(
                                v1.getBytes(),
                                v1.getValueCount(),
                                v1.getUncompressedSize(),
                                v1.getFirstRowIndex().orElseThrow(),
                                v1.getValueCount(),
                                v1.getStatistics(),
                                Encoding.RLE,
                                v1.getDlEncoding(),
                                v1.getValueEncoding())
                        : page;
            }
        };
    }

    @Override
    public long getRowCount() {
        return stored.getRowCount();
    }

    @Override
    public Optional<PrimitiveIterator.OfLong> getRowIndexes() {
        return stored.getRowIndexes();
    }
}
