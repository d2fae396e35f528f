package dev.stepwise.samples.bench;

import com.google.common.base.Throwables;
import dev.stepwise.dsl.Prepared;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.dsl.table.Cols;
import dev.stepwise.dsl.table.Source;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Runs cases in one mode, on a session of its own whose tables are listed once, before any timing. */
final class Runner {
    private final Suite suite;
    private final Mode mode;
    private final SparkSession spark;
    private final Set<String> remembered = new HashSet<>();

    /** A measurement, with the rows in their order where the suite collects them, and the plans. */
    record Run(Measurement measurement, List<String> rows, Supplier<String> plans) {}

    Runner(Suite suite, Mode mode, SparkSession shared, Path data, Path history) {
        this.suite = suite;
        this.mode = mode;
        this.spark = shared.newSession();
        mode.options(suite, history).forEach(spark.conf()::set);
        for (String table : suite.tables()) {
            String path = data.resolve(table).toString();
            if (mode == Mode.CBO) {
                spark.sql("DROP TABLE IF EXISTS " + table);
                spark.catalog().createTable(table, path, "parquet");
                spark.sql("ANALYZE TABLE " + table + " COMPUTE STATISTICS FOR ALL COLUMNS");
            } else {
                spark.read().parquet(path).createOrReplaceTempView(table);
            }
        }
    }

    Run run(Suite.Case query) {
        if (mode == Mode.HISTORY && remembered.add(query.name())) {
            timed(query);
        }
        return timed(query);
    }

    private Run timed(Suite.Case query) {
        // A new one, so that only the folder can remember anything.
        Stepwise stepwise = suite.bind(spark);
        System.gc();
        TaskLog log = new TaskLog();
        spark.sparkContext().addSparkListener(log);
        try {
            long start = System.nanoTime();
            Optional<Prepared<?>> prepared = mode.isStepwise()
                    ? Optional.of(stepwise.prepare(untyped(query.query().get())))
                    : Optional.empty();
            Dataset<Row> result = prepared.map(Prepared::dataFrame).orElseGet(() -> spark.sql(query.sql()));
            Dataset<Row> action = suite.collects() ? result : summed(result);
            List<Row> rows = action.collectAsList();
            double seconds = (double) (System.nanoTime() - start) / 1e9;

            spark.sparkContext().listenerBus().waitUntilEmpty();
            spark.sparkContext().removeSparkListener(log);
            Row sums = suite.collects()
                    ? summed(spark.createDataFrame(rows, result.schema())).head()
                    : rows.get(0);
            Measurement measurement = new Measurement(
                    query.name(),
                    mode.toString(),
                    seconds,
                    prepared.map(p -> (double) p.planningTime().toNanos() / 1e9).orElse(0.0),
                    sums.mkString(":"),
                    log.largestTaskShare(action.queryExecution().executedPlan()),
                    log.shuffleBytes(),
                    log.spillBytes(),
                    null);
            return new Run(
                    measurement,
                    rows.stream().map(Row::toString).toList(),
                    () -> prepared.map(p -> p.explain() + "\n" + p.report() + "\n")
                                    .orElse("")
                            + action.queryExecution().executedPlan());
        } catch (Exception | OutOfMemoryError failure) {
            spark.sparkContext().cancelAllJobs();
            return new Run(
                    Measurement.failed(query, mode, failure),
                    List.of(),
                    () -> Throwables.getStackTraceAsString(failure));
        } finally {
            spark.sparkContext().removeSparkListener(log);
        }
    }

    private static Dataset<Row> summed(Dataset<Row> rows) {
        return rows.selectExpr("count(*)", "sum(cast(hash(*) AS bigint))");
    }

    /** The cases have many row classes, and only their untyped rows are read. */
    @SuppressWarnings("unchecked")
    private static Source<? extends Cols<Object, ?>> untyped(Source<?> query) {
        return (Source<? extends Cols<Object, ?>>) query;
    }
}
