package dev.stepwise.core.watch;

import com.google.common.collect.Maps;
import dev.stepwise.core.run.Stage;
import dev.stepwise.core.session.Scala;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.scheduler.AccumulableInfo;
import org.apache.spark.scheduler.TaskInfo;
import org.apache.spark.sql.execution.metric.SQLMetric;

/** The successful tasks of one stage. A partition that is computed again counts once. */
final class StageLog {
    private static final int MOST_RANKS = 200;

    /** {@code outputs} has the rows of each of its operators, by the metric's id. */
    private record Task(Duration time, long read, long shuffled, Map<Long, Long> outputs) {
        /** Of a cache, Spark counts the batches as what was read. */
        long rows(Set<Long> ofCaches) {
            return shuffled
                    + Maps.filterKeys(outputs, ofCaches::contains).values().stream()
                            .reduce(Long::sum)
                            .orElse(read);
        }
    }

    private final int id;
    private final Map<Integer, Task> tasks = new HashMap<>();
    private final Map<Long, Long> metrics = new HashMap<>();
    private long start = Long.MAX_VALUE;
    private long end;
    private long read;
    private long written;
    private long spilled;
    private long outputRows;
    private long outputBytes;

    StageLog(int id) {
        this.id = id;
    }

    void add(TaskInfo info, TaskMetrics task) {
        Task own = new Task(
                Duration.ofMillis(task.executorRunTime()),
                task.inputMetrics().recordsRead(),
                task.shuffleReadMetrics().recordsRead(),
                new HashMap<>());
        if (tasks.putIfAbsent(info.partitionId(), own) != null) {
            return;
        }
        start = Math.min(start, info.launchTime());
        end = Math.max(end, info.finishTime());
        read += task.shuffleReadMetrics().totalBytesRead();
        written += task.shuffleWriteMetrics().bytesWritten();
        spilled += task.diskBytesSpilled();
        outputRows += task.outputMetrics().recordsWritten();
        outputBytes += task.outputMetrics().bytesWritten();
        for (AccumulableInfo metric : Scala.list(info.accumulables())) {
            if (metric.update().isDefined() && metric.update().get() instanceof Long value) {
                metrics.merge(metric.id(), Math.max(0, value), Long::sum);
                if (metric.name().contains("number of output rows")) {
                    own.outputs().put(metric.id(), value);
                }
            }
        }
    }

    int id() {
        return id;
    }

    long outputRows() {
        return outputRows;
    }

    long outputBytes() {
        return outputBytes;
    }

    boolean hasTasks() {
        return !tasks.isEmpty();
    }

    Optional<Long> total(SQLMetric metric) {
        return Optional.ofNullable(metrics.get(metric.id()));
    }

    /** {@code ofCaches} has the ids of the metrics that count the rows which are read from a cache. */
    Stage summary(Set<Long> ofCaches) {
        List<Duration> times = tasks.values().stream()
                .map(Task::time)
                .sorted(Comparator.reverseOrder())
                .toList();
        List<Long> rows = tasks.values().stream()
                .map(task -> task.rows(ofCaches))
                .sorted(Comparator.reverseOrder())
                .toList();
        int count = tasks.size();
        int ranks = Math.min(count, MOST_RANKS);
        return new Stage(
                id,
                Duration.ofMillis(end - start),
                times.stream().reduce(Duration.ZERO, Duration::plus),
                count,
                read,
                written,
                spilled,
                new Stage.Task(times.get(0), rows.get(0)),
                new Stage.Task(times.get(count / 2), rows.get(count / 2)),
                IntStream.range(0, ranks)
                        .mapToObj(rank -> rows.get((int) ((long) rank * count / ranks)))
                        .toList());
    }
}
