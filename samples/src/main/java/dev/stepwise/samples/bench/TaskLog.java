package dev.stepwise.samples.bench;

import dev.stepwise.core.catalyst.watch.SparkPlans;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.ShuffledJoin;
import org.apache.spark.sql.execution.window.WindowExec;
import scala.jdk.javaapi.CollectionConverters;

/** What each task of one run did. */
final class TaskLog extends SparkListener {
    private static final long LARGE_OUTPUT = 1_000_000;

    private record Task(TaskMetrics metrics, Map<Long, Long> updates) {}

    private final List<Task> tasks = Collections.synchronizedList(new ArrayList<>());

    @Override
    public void onTaskEnd(SparkListenerTaskEnd end) {
        Map<Long, Long> updates = new HashMap<>();
        CollectionConverters.asJava(end.taskInfo().accumulables()).forEach(metric -> {
            if (metric.update().isDefined() && metric.update().get() instanceof Long value) {
                updates.put(metric.id(), value);
            }
        });
        if (end.taskInfo().successful()) {
            tasks.add(new Task(end.taskMetrics(), updates));
        }
    }

    long shuffleBytes() {
        return tasks.stream()
                .mapToLong(task -> task.metrics().shuffleWriteMetrics().bytesWritten())
                .sum();
    }

    long spillBytes() {
        return tasks.stream()
                .mapToLong(task -> task.metrics().diskBytesSpilled())
                .sum();
    }

    double largestTaskShare(SparkPlan executed) {
        return SparkPlans.FINAL
                .nodes(executed)
                .map(node -> rowsByTask(node).summaryStatistics())
                .filter(rows -> rows.getSum() >= LARGE_OUTPUT)
                .mapToDouble(rows -> (double) rows.getMax() / (double) rows.getSum())
                .max()
                .orElse(0);
    }

    private LongStream rowsByTask(SparkPlan node) {
        if (node instanceof ShuffledJoin) {
            long output = node.metrics().apply("numOutputRows").id();
            return tasks.stream().mapToLong(task -> task.updates().getOrDefault(output, 0L));
        }
        // A window counts no rows. It puts out those that the tasks of its sort read from the shuffle.
        return !(node instanceof WindowExec)
                ? LongStream.empty()
                : SparkPlans.FINAL
                        .nodes(node)
                        .filter(SortExec.class::isInstance)
                        .limit(1)
                        .map(sort -> sort.metrics().apply("peakMemory").id())
                        .flatMap(sort ->
                                tasks.stream().filter(task -> task.updates().containsKey(sort)))
                        .mapToLong(task -> task.metrics().shuffleReadMetrics().recordsRead());
    }
}
