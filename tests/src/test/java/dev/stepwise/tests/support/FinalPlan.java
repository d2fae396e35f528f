package dev.stepwise.tests.support;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.joins.ShuffledJoin;
import scala.jdk.javaapi.CollectionConverters;

/** The plan that Spark really ran, after AQE's last change. */
public record FinalPlan(SparkPlan root, long rows) {

    public static FinalPlan run(Dataset<?> data) {
        long rows = data.queryExecution().toRdd().count();
        return new FinalPlan(data.queryExecution().executedPlan(), rows);
    }

    /** Parents first. */
    public <T> List<T> all(Class<T> type) {
        return nodes(root).filter(type::isInstance).map(type::cast).toList();
    }

    public List<Integer> partitionCounts() {
        return all(ShuffleExchangeExec.class).stream()
                .map(ShuffleExchangeExec::numPartitions)
                .toList();
    }

    /** How many tasks read each shuffle, under its partition count. */
    public Map<Integer, Integer> tasksByPartitionCount() {
        Map<Integer, Integer> tasks = new HashMap<>();
        all(ShuffleQueryStageExec.class)
                .forEach(stage -> tasks.put(
                        stage.shuffle().numPartitions(), stage.shuffle().numPartitions()));
        all(AQEShuffleReadExec.class)
                .forEach(read -> tasks.put(
                        ((ShuffleQueryStageExec) read.child()).shuffle().numPartitions(),
                        read.partitionSpecs().size()));
        return tasks;
    }

    /** For each shuffled join, the last first. */
    public List<Boolean> splits() {
        return all(ShuffledJoin.class).stream().map(ShuffledJoin::isSkewJoin).toList();
    }

    public long shuffledRows() {
        return all(ShuffleExchangeExec.class).stream()
                .mapToLong(exchange ->
                        exchange.metrics().apply("shuffleRecordsWritten").value())
                .sum();
    }

    /** From files, in subqueries too. */
    public long scannedRows() {
        return withSubqueries(root)
                .filter(FileSourceScanExec.class::isInstance)
                .map(scan -> scan.metrics().apply("numOutputRows"))
                .collect(Collectors.toMap(metric -> metric.id(), metric -> metric.value(), (a, b) -> a))
                .values()
                .stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    private static Stream<SparkPlan> withSubqueries(SparkPlan plan) {
        return nodes(plan)
                .flatMap(node -> Stream.concat(
                        Stream.of(node),
                        CollectionConverters.asJava(node.subqueries()).stream().flatMap(FinalPlan::withSubqueries)));
    }

    public boolean readsCache() {
        return !all(InMemoryTableScanExec.class).isEmpty();
    }

    private static Stream<SparkPlan> nodes(SparkPlan node) {
        List<SparkPlan> below = node instanceof AdaptiveSparkPlanExec adaptive
                ? List.of(adaptive.executedPlan())
                : node instanceof QueryStageExec stage
                        ? List.of(stage.plan())
                        : CollectionConverters.asJava(node.children());
        return Stream.concat(Stream.of(node), below.stream().flatMap(FinalPlan::nodes));
    }

    @Override
    public String toString() {
        return root.toString();
    }
}
