package dev.stepwise.core.watch;

import dev.stepwise.core.run.Stage;
import dev.stepwise.core.session.Scala;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.scheduler.AccumulableInfo;
import org.apache.spark.scheduler.TaskInfo;
import org.apache.spark.sql.execution.metric.SQLMetric;

/** The successful tasks of one stage. A partition that is computed again counts once. */
final class StageLog {
    private static final int MOST_RANKS = 200;

    private final int id;
    private final Map<Integer, Stage.Task> tasks = new HashMap<>();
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
        long rows =
                task.inputMetrics().recordsRead() + task.shuffleReadMetrics().recordsRead();
        if (tasks.putIfAbsent(info.partitionId(), new Stage.Task(Duration.ofMillis(task.executorRunTime()), rows))
                != null) {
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

    Stage summary() {
        List<Duration> times = tasks.values().stream()
                .map(Stage.Task::time)
                .sorted(Comparator.reverseOrder())
                .toList();
        List<Long> rows = tasks.values().stream()
                .map(Stage.Task::rows)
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
