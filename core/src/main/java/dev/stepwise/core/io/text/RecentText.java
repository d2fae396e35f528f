package dev.stepwise.core.io.text;

import java.io.FilterReader;
import java.io.IOException;
import java.io.Reader;

/** Keeps what the CSV parser has read since its row began. The parser's own record of that is wrong where its buffer ends. */
final class RecentText extends FilterReader {
    private final StringBuilder kept = new StringBuilder();
    private long dropped;
    private long rowStart;

    RecentText(Reader text) {
        super(text);
    }

    @Override
    public int read(char[] buffer, int offset, int length) throws IOException {
        kept.delete(0, (int) (rowStart - dropped));
        dropped = rowStart;
        int count = in.read(buffer, offset, length);
        kept.append(buffer, offset, Math.max(0, count));
        return count;
    }

    void startRow(long position) {
        rowStart = position;
    }

    String rowUpTo(long position) {
        return kept.substring((int) (rowStart - dropped), (int) Math.min(position - dropped, kept.length()));
    }
}
