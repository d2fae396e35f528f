package dev.stepwise.core.profile;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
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
import org.apache.parquet.io.api.Binary;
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
        if (row < target) {
            skip((int) (target - row));
        }
        row = target + 1;
        return nextIsPresent();
    }

    private void skip(int rows) {
        int present = rows;
        for (int i = 0; mayHoldNulls && i < rows; i++) {
            present -= nextIsPresent() ? 0 : 1;
        }
        values.skip(present);
    }

    private boolean nextIsPresent() {
        return !mayHoldNulls || levels.readInteger() > 0;
    }

    ValuesReader values() {
        return values;
    }

    /** Whether the current page holds positions in the dictionary. */
    boolean isCoded() {
        return coded;
    }

    Binary entry(int position) {
        return requireNonNull(dictionary).decodeToBinary(position);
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
