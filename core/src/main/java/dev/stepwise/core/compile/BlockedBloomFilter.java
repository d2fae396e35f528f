package dev.stepwise.core.compile;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import org.apache.spark.sql.Encoder;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.expressions.Aggregator;
import org.jspecify.annotations.Nullable;

/**
 * Builds a Bloom filter that keeps all of a key's bits in one word, so that a test is a multiplication and one read. Spark's
 * own takes as long to test as the hash table that it is to spare.
 */
public final class BlockedBloomFilter extends Aggregator<Long, byte[], byte[]> {
    private static final long serialVersionUID = 1;
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    /** At the least; it lets under one row in fifty through by mistake. */
    private static final int BITS_PER_KEY = 10;

    private final int bytes;

    public BlockedBloomFilter(long capacity) {
        this.bytes =
                Math.toIntExact(Long.highestOneBit(Math.max(Long.SIZE, capacity * BITS_PER_KEY) * 2 - 1) / Byte.SIZE);
    }

    /** Called by generated code. */
    public static boolean mightContain(byte[] filter, long key) {
        long hash = hash(key);
        return (~(long) WORDS.get(filter, offset(filter, hash)) & bits(hash)) == 0;
    }

    private static long hash(long key) {
        long mixed = key * GOLDEN_RATIO;
        return (mixed ^ (mixed >>> 32)) * GOLDEN_RATIO;
    }

    private static int offset(byte[] filter, long hash) {
        return (int) (hash >>> 16) & (filter.length - Long.BYTES);
    }

    private static long bits(long hash) {
        return (1L << (hash >>> 58)) | (1L << (hash >>> 52)) | (1L << (hash >>> 46)) | (1L << (hash >>> 40));
    }

    @Override
    public byte[] zero() {
        return new byte[bytes];
    }

    @Override
    public byte[] reduce(byte[] filter, @Nullable Long key) {
        if (key != null) {
            long hash = hash(key);
            int offset = offset(filter, hash);
            WORDS.set(filter, offset, (long) WORDS.get(filter, offset) | bits(hash));
        }
        return filter;
    }

    @Override
    public byte[] merge(byte[] filter, byte[] other) {
        for (int i = 0; i < filter.length; i++) {
            filter[i] = (byte) (filter[i] | other[i]);
        }
        return filter;
    }

    @Override
    public byte[] finish(byte[] filter) {
        return filter;
    }

    @Override
    public Encoder<byte[]> bufferEncoder() {
        return Encoders.BINARY();
    }

    @Override
    public Encoder<byte[]> outputEncoder() {
        return Encoders.BINARY();
    }

    /** Spark reuses a shuffle only where the operators below it are equal. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof BlockedBloomFilter filter && filter.bytes == bytes;
    }

    @Override
    public int hashCode() {
        return bytes;
    }
}
