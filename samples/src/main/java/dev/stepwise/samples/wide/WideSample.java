package dev.stepwise.samples.wide;

import dev.stepwise.dsl.Cached;
import dev.stepwise.dsl.Stepwise;
import dev.stepwise.samples.support.Workspace;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs the wide job: one cached query, planned once, and three outputs. */
@Command(
        name = "wide",
        description = "Joins ten generated tables into sixty columns, and derives three outputs from them.")
public final class WideSample implements Runnable {
    private static final int ORDERS = 50_000;

    @Option(names = "--department", paramLabel = "NAME", description = "Only this department, such as 'department 1'")
    private Optional<String> department = Optional.empty();

    @Override
    public void run() {
        try (Workspace workspace = Workspace.open()) {
            Stepwise stepwise = WideData.generate(workspace.spark(), workspace.folder(), ORDERS);
            try (Cached<FactCols> facts = stepwise.cache(WideJob.facts(department))) {
                Dataset<Row> rows = stepwise.dataFrame(facts);
                rows.write().parquet(workspace.folder().resolve("facts").toString());
                System.out.printf(
                        "Wrote %d rows of %d columns.%n%nNet sales and orders:%n", rows.count(), rows.columns().length);
                stepwise.list(WideJob.sales(facts)).forEach(System.out::println);
                System.out.printf("%nBest buyers:%n");
                stepwise.list(WideJob.bestBuyers(facts)).forEach(System.out::println);
            }
        }
    }
}
