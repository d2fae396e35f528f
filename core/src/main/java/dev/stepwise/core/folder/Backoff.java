package dev.stepwise.core.folder;

import java.io.InterruptedIOException;
import java.util.concurrent.ThreadLocalRandom;

/** Pauses between looks at a folder that others are changing. */
final class Backoff {
    private static final int MOST_DOUBLINGS = 7;
    private static final int FIRST_MILLIS = 4;

    private Backoff() {}

    /** Of a random length, so that two writers who met do not meet again. */
    static void pause(int round) throws InterruptedIOException {
        try {
            Thread.sleep(ThreadLocalRandom.current().nextInt(FIRST_MILLIS << Math.min(round, MOST_DOUBLINGS)));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while waiting for another writer");
        }
    }
}
