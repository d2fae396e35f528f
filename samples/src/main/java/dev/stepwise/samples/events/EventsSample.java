package dev.stepwise.samples.events;

import static dev.stepwise.samples.events.EventTable.EVENT;
import static dev.stepwise.samples.events.ProfileTable.PROFILE;
import static dev.stepwise.samples.events.StoreTable.STORE;

import dev.stepwise.core.report.Report;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.samples.support.Timed;
import dev.stepwise.samples.support.Workspace;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Generates the tables, shows the decisions, and times the pipeline beside plain Spark. */
public record EventsSample(Workspace workspace) {
    private static final int RUNS = 3;

    private static final Map<String, String> TABLES = Map.of(
            "event", """
                    SELECT IF(pmod(hash(id), 10) < 4, pmod(hash(id, 1), 3), pmod(xxhash64(id), 1000000)) AS user_id,
                           pmod(xxhash64(id, 2), 4000000) AS store_id, pmod(xxhash64(id, 3), 5000) AS duration_ms
                    FROM range(0, 12000000, 1, 6)""",
            "profile",
                    "SELECT id AS user_id, concat('tier ', pmod(hash(id), 3)) AS tier, md5(string(id)) AS name FROM range(0, 1000000, 1, 2)",
            "store", """
                    SELECT id AS store_id, IF(pmod(hash(id), 8) = 0, 'north', concat('region ', pmod(hash(id), 8))) AS region,
                           IF(id % 3 = 0, 'kiosk', 'market') AS format
                    FROM range(0, 4000000, 1, 2)""");

    public void run(PrintStream out, Path page) {
        SparkSession spark = workspace.spark();
        out.println("Generating 12M events (two fifths from three bots), 1M profiles and 4M stores ...");
        TABLES.forEach((table, sql) ->
                spark.read().parquet(workspace.generate(table, sql)).createOrReplaceTempView(table));
        // Every run pays for its pre-pass, as a first run does.
        spark.conf().set("spark.stepwise.history.enabled", false);
        Stepwise stepwise =
                Stepwise.on(spark).with(EVENT.catalog("event"), STORE.catalog("store"), PROFILE.catalog("profile"));
        out.printf("%n%s%n%n", stepwise.explain(EventsPipeline.query()));

        double plainBest = Double.MAX_VALUE;
        double tunedBest = Double.MAX_VALUE;
        Optional<Report> report = Optional.empty();
        for (int run = 0; run < RUNS; run++) {
            Timed<List<Row>> plain =
                    Timed.of(() -> spark.sql(EventsPipeline.SQL).collectAsList());
            Timed<Dataset<Row>> prepared = Timed.of(() -> stepwise.dataFrame(EventsPipeline.query()));
            Timed<List<Row>> tuned = Timed.of(prepared.result()::collectAsList);
            report = Optional.of(stepwise.report(prepared.result()));
            if (plain.result().isEmpty() || !plain.result().equals(tuned.result())) {
                throw new IllegalStateException("the rows differ: " + plain.result() + " and " + tuned.result());
            }
            plainBest = Math.min(plainBest, plain.seconds());
            tunedBest = Math.min(tunedBest, prepared.seconds() + tuned.seconds());
        }
        out.printf(
                Locale.ROOT,
                "The rows are equal. Best of %d runs each:%n  plain Spark  %5.2f s%n  Stepwise     %5.2f s, pre-pass included (%.1fx)%n",
                RUNS,
                plainBest,
                tunedBest,
                plainBest / tunedBest);
        out.println("The report of the last run: "
                + report.orElseThrow().writeHtml(page).toAbsolutePath());
    }
}
