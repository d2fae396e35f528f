package dev.stepwise.core.profile;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.stepwise.core.session.Sessions;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.SparkSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The time that one query's pre-pass may take. A measurement that fails or runs out of it costs only its estimate; one that is
 * cancelled, or interrupted, ends the pre-pass with a {@link CancellationException}.
 */
final class Budget {
    private static final Logger LOG = LoggerFactory.getLogger(Budget.class);
    private static final int THREADS = 8;
    private static final Duration LONG_ENOUGH_TO_CANCEL = Duration.ofSeconds(1);
    private static final long POLL_NANOS = Duration.ofMillis(50).toNanos();

    private final SparkSession spark;
    private final long limitNanos;
    private volatile long remainingNanos;
    private Optional<StandInJob> standIn = Optional.empty();
    private boolean planning = true;

    Budget(SparkSession spark, Duration limit) {
        this.spark = spark;
        this.limitNanos = limit.toNanos();
        this.remainingNanos = limitNanos;
    }

    boolean isSpent() {
        return remainingNanos <= 0;
    }

    void close() {
        remainingNanos = 0;
    }

    /** What is read from now on is read for an explanation, and holds up no action. */
    void planned() {
        planning = false;
        dismissStandIn();
    }

    /** Runs tasks of the driver's side by side. Each result is empty where its task failed or did not finish in time. */
    <T> List<Optional<T>> run(List<Callable<T>> tasks) {
        return run(tasks, planning);
    }

    /** Runs a task that starts Spark jobs, which are cancelled if they do not finish in time. */
    <T> Optional<T> query(Callable<T> task) {
        dismissStandIn();
        String tag = "stepwise-prepass-" + UUID.randomUUID();
        Callable<T> tagged = () -> {
            Sessions.tagJobs(spark, tag);
            return task.call();
        };
        Optional<T> result = Optional.empty();
        try {
            result = run(List.of(tagged), false).get(0);
            return result;
        } finally {
            if (result.isEmpty()) {
                Sessions.cancelJobs(spark, tag);
            }
        }
    }

    private <T> List<Optional<T>> run(List<Callable<T>> tasks, boolean needsStandIn) {
        if (isSpent()) {
            return Collections.nCopies(tasks.size(), Optional.empty());
        }
        long deadline = System.nanoTime() + remainingNanos;
        // New threads, so that they inherit the caller's job group, session and Hadoop user.
        ExecutorService pool = Executors.newFixedThreadPool(
                THREADS,
                new ThreadFactoryBuilder()
                        .setDaemon(true)
                        .setNameFormat("stepwise-prepass-%d")
                        .build());
        try {
            List<Future<T>> futures = tasks.stream().map(pool::submit).toList();
            pool.shutdown();
            boolean done = false;
            while (!done && !isSpent()) {
                done = pool.awaitTermination(Math.min(POLL_NANOS, remainingNanos), TimeUnit.NANOSECONDS);
                remainingNanos = deadline - System.nanoTime();
                if (standIn.filter(StandInJob::isCancelled).isPresent()) {
                    throw cancelled();
                }
                if (!done
                        && needsStandIn
                        && standIn.isEmpty()
                        && limitNanos - remainingNanos > LONG_ENOUGH_TO_CANCEL.toNanos()) {
                    standIn = StandInJob.start(spark, Duration.ofNanos(remainingNanos));
                }
            }
            return futures.stream()
                    .map(future -> future.isDone() ? attempt(future::get) : Optional.<T>empty())
                    .toList();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw cancelled();
        } finally {
            pool.shutdownNow();
        }
    }

    private void dismissStandIn() {
        standIn.ifPresent(StandInJob::dismiss);
        standIn = Optional.empty();
    }

    /** Runs short work on the caller's thread. */
    static <T> Optional<T> attempt(Callable<T> work) {
        try {
            return Optional.of(work.call());
        } catch (Exception | LinkageError e) {
            if (isCancellation(e)) {
                throw cancelled();
            }
            // The message may quote a value, so it stays out of the log.
            LOG.info(
                    "The pre-pass goes without an estimate after {}",
                    Throwables.getRootCause(e).getClass().getName());
            return Optional.empty();
        }
    }

    static boolean isCancellation(Throwable failure) {
        return Throwables.getCausalChain(failure).stream()
                .anyMatch(cause -> cause instanceof CancellationException
                        || (cause instanceof SparkThrowable raised
                                && String.valueOf(raised.getCondition())
                                        .matches("SPARK_JOB_CANCELLED|OPERATION_CANCELED")));
    }

    private static CancellationException cancelled() {
        return new CancellationException("the query was cancelled during its pre-pass");
    }
}
