package dev.stepwise.core.profile;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;

/** Runs of one column chunk whose pages are in memory together, and the bytes that those take with one of them decompressed. */
record PageBatch(List<Run> runs, long bytes) {
    /** So many batches should fit the memory, so that several files are read at once. */
    private static final int SIDE_BY_SIDE = 8;

    private static final long USUAL_PAGE = 2 << 20;

    /** Without a reader for its page index, the chunk is read whole. */
    static List<PageBatch> of(List<Run> runs, ColumnChunkMetaData chunk, Optional<ParquetFileReader> index, long memory)
            throws IOException {
        long whole = chunk.getTotalSize() + Math.min(USUAL_PAGE, chunk.getTotalUncompressedSize());
        if (index.isEmpty() || whole <= memory / SIDE_BY_SIDE) {
            return List.of(new PageBatch(runs, whole));
        }
        OffsetIndex pages = index.get().readOffsetIndex(chunk);
        long dictionary = pages.getOffset(0) - chunk.getStartingPos();
        List<PageBatch> batches = new ArrayList<>();
        int first = 0;
        long bytes = 0;
        for (int i = 0, page = 0; i < runs.size(); i++) {
            Run run = runs.get(i);
            for (; page < pages.getPageCount() && pages.getFirstRowIndex(page) < run.first() + run.rows(); page++) {
                bytes += pages.getLastRowIndex(page, Long.MAX_VALUE) >= run.first()
                        ? pages.getCompressedPageSize(page)
                        : 0;
            }
            if (bytes > memory / SIDE_BY_SIDE || i == runs.size() - 1) {
                batches.add(new PageBatch(runs.subList(first, i + 1), dictionary + bytes + USUAL_PAGE));
                first = i + 1;
                bytes = 0;
            }
        }
        return batches;
    }
}
