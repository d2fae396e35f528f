package dev.stepwise.core.profile;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The time that one query's pre-pass may take. A measurement that fails or runs out of it costs only its estimate. */
final class Budget {
    private static final Logger LOG = LoggerFactory.getLogger(Budget.class);
    private static final int THREADS = 8;

    private long remainingNanos;

    Budget(Duration limit) {
        this.remainingNanos = limit.toNanos();
    }

    void close() {
        remainingNanos = 0;
    }

    /** Runs the tasks side by side. Each result is empty where its task failed or did not finish in time. */
    <T> List<Optional<T>> run(List<Callable<T>> tasks) {
        List<Optional<T>> nothing = Collections.nCopies(tasks.size(), Optional.empty());
        if (remainingNanos <= 0) {
            return nothing;
        }
        long start = System.nanoTime();
        // New threads, so that they inherit the caller's job group, session and Hadoop user.
        ExecutorService pool = Executors.newFixedThreadPool(
                THREADS,
                new ThreadFactoryBuilder()
                        .setDaemon(true)
                        .setNameFormat("stepwise-prepass-%d")
                        .build());
        try {
            List<Optional<T>> results = new ArrayList<>();
            for (Future<T> future : pool.invokeAll(tasks, remainingNanos, TimeUnit.NANOSECONDS)) {
                results.add(future.isCancelled() ? Optional.empty() : attempt(future::get));
            }
            return results;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            close();
            return nothing;
        } finally {
            pool.shutdownNow();
            remainingNanos -= System.nanoTime() - start;
        }
    }

    /** Runs short work on the caller's thread. */
    static <T> Optional<T> attempt(Callable<T> work) {
        try {
            return Optional.of(work.call());
        } catch (Exception | LinkageError e) {
            // The message may quote a value, so it stays out of the log.
            LOG.info(
                    "The pre-pass goes without an estimate after {}",
                    Throwables.getRootCause(e).getClass().getName());
            return Optional.empty();
        }
    }
}
