package dev.stepwise.samples.soak;

import static java.util.Objects.requireNonNull;

import dev.stepwise.samples.support.Workspace;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Compares random queries, tuned and untuned, for a while. */
@Command(name = "soak", description = "Runs random queries tuned and untuned, and fails if a result differs.")
public final class SoakCommand implements Callable<Integer> {
    /** None of them changes a plan; they spare work that is most of a tiny query's time. */
    private static final Map<String, Object> QUICK = Map.of(
            "spark.ui.showConsoleProgress",
            false,
            "spark.sql.artifact.isolation.enabled",
            false,
            "spark.sql.codegen.cache.maxEntries",
            4000,
            "spark.sql.ui.explainMode",
            "simple",
            "spark.sql.maxPlanStringLength",
            0,
            "spark.shuffle.sort.bypassMergeThreshold",
            1);

    @Option(names = "--minutes", paramLabel = "N", required = true, description = "For how long; 0 runs one seed")
    private double minutes;

    @Option(names = "--seed", paramLabel = "S", description = "The first seed; a fresh one by default")
    private long seed = ThreadLocalRandom.current().nextLong(1_000_000_000_000L);

    @Spec
    private @Nullable CommandSpec spec;

    @Override
    public Integer call() {
        if (!(minutes >= 0)) {
            throw new ParameterException(requireNonNull(spec).commandLine(), "--minutes cannot be negative");
        }
        System.out.println("Starting at seed " + seed);
        int failures = 0;
        try (Workspace workspace = Workspace.open(QUICK)) {
            Soak soak = new Soak(workspace.spark(), workspace.folder());
            long start = System.nanoTime();
            long next = seed;
            do {
                Optional<String> failure = soak.run(next++);
                failure.ifPresent(text -> System.out.println("FAILED " + text + "\n"));
                failures += failure.isPresent() ? 1 : 0;
            } while ((double) (System.nanoTime() - start) < minutes * 60e9);
            System.out.println(soak + "\nSeeds " + seed + " to " + (next - 1) + ": " + failures + " failed");
        }
        return failures == 0 ? 0 : 1;
    }
}
