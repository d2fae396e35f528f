package dev.stepwise.core.profile;

import static com.google.common.base.Preconditions.checkArgument;

import java.io.IOException;
import java.util.Optional;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Dictionary;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.column.values.rle.ZeroIntegerValuesReader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.jspecify.annotations.Nullable;

/**
 * Moves forward through the pages of a flat column. Parquet's own column reader visits each row that it skips, which was half of a
 * sample's time.
 */
final class PageCursor {
    private final PageReader pages;
    private final ColumnDescriptor column;
    private final long largestPage;
    private final boolean mayHoldNulls;
    private @Nullable Dictionary dictionary;

    private long row;
    private long endOfPage;
    private ValuesReader levels = new ZeroIntegerValuesReader();
    private ValuesReader values = new ZeroIntegerValuesReader();
    private boolean coded;

    /** A page that is larger than {@code largestPage} ends the read. */
    PageCursor(PageReader pages, ColumnDescriptor column, ColumnChunkMetaData chunk, long largestPage) {
        checkArgument(column.getMaxRepetitionLevel() == 0);

        this.pages = pages;
        this.column = column;
        this.largestPage = largestPage;
        this.mayHoldNulls =
                column.getMaxDefinitionLevel() > 0 && chunk.getStatistics().getNumNulls() != 0;
    }

    /** Whether that row of the row group has a value, which must then be taken from {@link #values}. */
    boolean moveTo(long target) throws IOException {
        while (target >= endOfPage) {
            DataPage page = pages.readPage();
            row = page.getFirstRowIndex().orElse(endOfPage);
            endOfPage = row + page.getValueCount();
            if (page.getUncompressedSize() > largestPage) {
                throw new SampleMemory.Exceeded();
            }
            if (target < endOfPage) {
                open(page);
            }
        }
        int skipped = 0;
        for (; row < target; row++) {
            skipped += nextIsPresent() ? 1 : 0;
        }
        if (skipped > 0) {
            values.skip(skipped);
        }
        row++;
        return nextIsPresent();
    }

    private boolean nextIsPresent() {
        return !mayHoldNulls || levels.readInteger() == column.getMaxDefinitionLevel();
    }

    ValuesReader values() {
        return values;
    }

    /** Present where the current page holds positions in it. */
    Optional<Dictionary> dictionary() {
        return coded ? Optional.ofNullable(dictionary) : Optional.empty();
    }

    private void open(DataPage page) throws IOException {
        if (page instanceof DataPageV1 first) {
            ByteBufferInputStream bytes = first.getBytes().toInputStream();
            levels = first.getDlEncoding().getValuesReader(column, ValuesType.DEFINITION_LEVEL);
            levels.initFromPage(page.getValueCount(), bytes);
            openValues(first.getValueEncoding(), page, bytes);
        } else {
            DataPageV2 second = (DataPageV2) page;
            // Its levels lack the length that stands before those of the first version.
            BytesInput stored = second.getDefinitionLevels();
            levels = Encoding.RLE.getValuesReader(column, ValuesType.DEFINITION_LEVEL);
            levels.initFromPage(
                    page.getValueCount(),
                    BytesInput.concat(BytesInput.fromInt((int) stored.size()), stored)
                            .toInputStream());
            openValues(second.getDataEncoding(), page, second.getData().toInputStream());
        }
    }

    private void openValues(Encoding encoding, DataPage page, ByteBufferInputStream bytes) throws IOException {
        coded = encoding.usesDictionary();
        if (coded && dictionary == null) {
            DictionaryPage entries = pages.readDictionaryPage();
            dictionary = entries.getEncoding().initDictionary(column, entries);
        }
        values = coded
                ? encoding.getDictionaryBasedValuesReader(column, ValuesType.VALUES, dictionary)
                : encoding.getValuesReader(column, ValuesType.VALUES);
        values.initFromPage(page.getValueCount(), bytes);
    }
}
