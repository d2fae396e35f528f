package dev.stepwise.core.engine;

import static java.util.Objects.requireNonNull;

import dev.stepwise.core.QueryException;
import dev.stepwise.core.catalyst.watch.Watch;
import dev.stepwise.core.report.Report;
import dev.stepwise.core.run.Execution;
import dev.stepwise.core.session.Sessions;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** The actions over one prepared query, of which it keeps the last. */
public final class Runs implements Consumer<Execution> {
    private static final Duration LISTENER_TIMEOUT = Duration.ofSeconds(30);

    private final SparkSession spark;
    private final Consumer<Execution> learner;
    private final Function<Execution, Report> reporter;
    private final CountDownLatch first = new CountDownLatch(1);
    private volatile @Nullable Execution last;

    Runs(SparkSession spark, Consumer<Execution> learner, Function<Execution, Report> reporter) {
        this.spark = spark;
        this.learner = learner;
        this.reporter = reporter;
    }

    static void requirePossible(SparkSession spark) {
        Sessions.requireClassic(spark, "A report", "use explain, and the server's UI");
    }

    @Override
    public void accept(Execution execution) {
        last = execution;
        first.countDown();
        learner.accept(execution);
    }

    /** Of the last action that has ended; if none has, of the first that ends within the given time. */
    public Report report(Duration timeout) {
        requirePossible(spark);
        if (!Watch.catchUp(spark, LISTENER_TIMEOUT)) {
            throw new QueryException("Spark's listeners are too far behind for a report; ask again later");
        }
        try {
            if (!first.await(timeout.toNanos(), TimeUnit.NANOSECONDS)) {
                throw new QueryException("no action has ended on this query, so it has no report yet");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new QueryException("interrupted while waiting for a report", e);
        }
        return reporter.apply(requireNonNull(last));
    }
}
