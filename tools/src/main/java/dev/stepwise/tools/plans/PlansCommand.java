package dev.stepwise.tools.plans;

import dev.stepwise.core.QueryException;
import dev.stepwise.samples.support.Workspace;
import dev.stepwise.tools.bench.Suite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "plans", description = "Renews the golden plans of the benchmarks' queries from their stored profiles.")
public final class PlansCommand implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "DIR", description = "Holds the profiles and the plans: tools/plans")
    private Path folder = Path.of("");

    @Option(names = "--only", paramLabel = "SUITE", split = ",", description = "Of hard, cliffs, jobs, tpch and tpcds")
    private List<String> only = new ArrayList<>();

    @Option(
            names = "--profile",
            paramLabel = "DATA",
            description =
                    "First renew the profiles from the tables in DATA/SUITE, which are generated if they are not there")
    private Optional<Path> data = Optional.empty();

    @Override
    public Integer call() throws IOException {
        Map<String, Suite> suites = Suite.builtIn();
        if (!suites.keySet().containsAll(only)) {
            throw new QueryException("--only takes " + String.join(", ", suites.keySet()));
        }
        if (!Files.isDirectory(folder)) {
            throw new QueryException("there is no folder " + folder);
        }
        try (Workspace workspace = Workspace.open()) {
            for (Map.Entry<String, Suite> suite : suites.entrySet()) {
                if (only.isEmpty() || only.contains(suite.getKey())) {
                    renew(new GoldenPlans(suite.getKey(), suite.getValue(), folder), workspace);
                }
            }
        }
        return 0;
    }

    private void renew(GoldenPlans plans, Workspace workspace) throws IOException {
        if (data.isPresent()) {
            Path tables = data.get().resolve(plans.name()).toAbsolutePath();
            plans.suite().generate(workspace.spark(), tables, plans.suite().defaultScale());
            plans.profile(workspace.spark(), tables);
        }
        for (Map.Entry<Path, String> file :
                plans.planned(workspace.spark(), workspace.folder()).entrySet()) {
            Files.writeString(file.getKey(), file.getValue());
        }
    }
}
