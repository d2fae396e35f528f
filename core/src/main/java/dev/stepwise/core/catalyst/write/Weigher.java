package dev.stepwise.core.catalyst.write;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;
import org.xerial.snappy.Snappy;

/**
 * Adds up what rows would take if they were compressed, from a small window at the start of each stride. A format's files are a
 * fairly steady multiple of that, also where rows change in width or in how well they compress.
 */
final class Weigher {
    private static final int WINDOW = 8 << 10;
    private static final int CELL = 8;

    private final long stride;
    private final byte[] window = new byte[WINDOW];
    private final byte[] compressed = new byte[2 * WINDOW];
    private int filled;
    private long pending;
    private double weight;

    Weigher(long stride) {
        this.stride = stride;
    }

    /** Gives whether the weight has changed. */
    boolean add(InternalRow row) {
        if (row instanceof UnsafeRow bytes) {
            int taken = Math.min(bytes.getSizeInBytes(), WINDOW - filled);
            if (taken > 0) {
                Platform.copyMemory(
                        bytes.getBaseObject(),
                        bytes.getBaseOffset(),
                        window,
                        Platform.BYTE_ARRAY_OFFSET + (long) filled,
                        taken);
                filled += taken;
            }
            pending += bytes.getSizeInBytes();
        } else {
            pending += (long) CELL * row.numFields();
        }
        if (pending < stride) {
            return false;
        }
        endStride();
        return true;
    }

    void endStride() {
        try {
            weight += (double) pending
                    * (filled == 0 ? 1 : (double) Snappy.compress(window, 0, filled, compressed, 0) / filled);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        filled = 0;
        pending = 0;
    }

    double weight() {
        return weight;
    }
}
