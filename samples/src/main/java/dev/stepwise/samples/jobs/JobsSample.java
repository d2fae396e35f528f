package dev.stepwise.samples.jobs;

import dev.stepwise.dsl.Stepwise;
import dev.stepwise.dsl.table.Source;
import dev.stepwise.samples.support.Workspace;
import java.util.Map;
import java.util.TreeMap;
import picocli.CommandLine.Command;

/** Runs the four jobs on generated data. */
@Command(
        name = "jobs",
        description = "Runs four typical jobs: sessions, a slowly changing dimension, a JSON load and features.")
public final class JobsSample implements Runnable {
    private static final int ROWS = 2000;

    /** By the name of the job's class, which its SQL has too. */
    static Map<String, Source<?>> jobs() {
        return new TreeMap<>(Map.of(
                "Sessions", Sessions.query(),
                "CustomerHistory", CustomerHistory.query(),
                "BasketLines", BasketLines.query(),
                "PaymentFeatures", PaymentFeatures.query()));
    }

    @Override
    public void run() {
        try (Workspace workspace = Workspace.open()) {
            Stepwise stepwise = JobData.generate(workspace.spark(), ROWS);
            jobs().forEach((name, query) -> {
                System.out.println(name);
                stepwise.dataFrame(query).show(5);
            });
        }
    }
}
