package dev.stepwise.tools.bench;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.stepwise.core.QueryException;
import dev.stepwise.samples.support.Workspace;
import dev.stepwise.tools.timing.Comparison;
import dev.stepwise.tools.timing.Measurement;
import dev.stepwise.tools.timing.Scoreboard;
import dev.stepwise.tools.timing.Turns;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.plans.logical.CompoundBody;
import org.apache.spark.sql.catalyst.plans.logical.ParsedStatement;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Runs a suite: warms up on a little data, then interleaves the modes of each case and keeps the median run. */
@Command(
        name = "bench",
        description =
                "Times a suite in several modes, and fails if their results differ or a job, a write or a read of text misses its target.")
public final class BenchCommand implements Callable<Integer> {

    private enum SuiteName {
        HARD,
        CLIFFS,
        JOBS,
        TPCH,
        TPCDS,
        SQL,
        WRITE,
        TEXT
    }

    @Parameters(paramLabel = "SUITE", description = "hard, cliffs, jobs, tpch, tpcds, sql, write or text")
    private SuiteName suiteName = SuiteName.HARD;

    @Option(names = "--data", paramLabel = "DIR", description = "Read DIR/<table> as Parquet instead of generating it")
    private Optional<Path> data = Optional.empty();

    @Option(names = "--queries", paramLabel = "DIR", description = "For sql: each .sql file of DIR is a case")
    private Optional<Path> queries = Optional.empty();

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            description = "Cancel a run that takes longer, and record it as timed out")
    private Optional<Double> timeout = Optional.empty();

    @Option(names = "--keep", paramLabel = "DIR", description = "Generate into DIR and leave it there, for --data")
    private Optional<Path> keep = Optional.empty();

    @Option(
            names = "--scale",
            paramLabel = "N",
            description = "Of the generated data; by default 3 for tpch, and otherwise 1")
    private Optional<Double> scale = Optional.empty();

    @Option(
            names = "--layout",
            paramLabel = "LAYOUT",
            description = "Of the large tables that tpch and tpcds generate: ${COMPLETION-CANDIDATES}")
    private TableLayout layout = TableLayout.PLAIN;

    @Option(names = "--only", paramLabel = "CASE", split = ",", description = "Only these cases")
    private List<String> only = new ArrayList<>();

    @Option(names = "--modes", paramLabel = "MODE", split = ",", description = "Of ${COMPLETION-CANDIDATES}")
    private List<Mode> modes = new ArrayList<>();

    @Option(
            names = "--runs",
            paramLabel = "N",
            description = "Timed runs of each case and mode; ${DEFAULT-VALUE} by default")
    private int runs = 3;

    @Option(
            names = "--cores",
            paramLabel = "N",
            description = "Tell the planner and Spark's default parallelism of N cores; two still run")
    private Optional<Integer> cores = Optional.empty();

    @Mixin
    private Scoreboard board = new Scoreboard();

    @Option(names = "--explain", description = "Print the plans and the report of each case to standard error")
    private boolean explain;

    @Option(names = "--file-size", paramLabel = "SIZE", description = "For write; ${DEFAULT-VALUE} by default")
    private String fileSize = "128m";

    @Option(
            names = "--engine",
            paramLabel = "ENGINE",
            description = "What runs the operators: ${COMPLETION-CANDIDATES}")
    private BenchEngine engine = BenchEngine.SPARK;

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "Copy the tables into this format, and read that in every mode: ${COMPLETION-CANDIDATES}")
    private TableFormat format = TableFormat.PARQUET;

    @Spec
    private @Nullable CommandSpec spec;

    @Override
    public Integer call() throws IOException {
        require(
                runs > 0 && scale.orElse(1.0) > 0 && cores.orElse(1) > 0 && timeout.orElse(1.0) > 0,
                "--runs, --scale, --cores and --timeout must be positive");
        require(queries.isEmpty() || suiteName == SuiteName.SQL, "only sql takes --queries");
        require(
                layout == TableLayout.PLAIN
                        || (data.isEmpty() && (suiteName == SuiteName.TPCH || suiteName == SuiteName.TPCDS)),
                "--layout applies to the tables that tpch and tpcds generate, and so not with --data");
        require(
                format == TableFormat.PARQUET
                        || !(suiteName == SuiteName.WRITE
                                || suiteName == SuiteName.TEXT
                                || modes.contains(Mode.CBO)
                                || engine != BenchEngine.SPARK),
                "--format goes neither with the suites write and text, the mode cbo nor --engine");
        board.requireFolder();
        switch (suiteName) {
            case WRITE -> writes();
            case TEXT -> text();
            default -> queries();
        }
        Summary.of(board.measurements()).forEach(System.out::println);
        return board.finish();
    }

    private void writes() {
        List<WriteTables.Shape<?>> shapes = chosen(WriteTables.all(), WriteTables.Shape::name);
        List<Mode> plainModes = plainModes();
        try (Workspace workspace = Workspace.open(engine.options())) {
            Path folder = dataFolder(workspace);
            if (data.isEmpty()) {
                System.err.println("Generating the tables ...");
                shapes.forEach(shape -> shape.generate(workspace.spark(), folder, scale.orElse(1.0)));
            }
            shapes.forEach(shape -> requireTable(folder, shape.name()));
            new WriteBench(workspace, fileSize, plainModes, board).run(shapes, folder, new Turns(runs));
        }
    }

    private void text() {
        List<TextBench.Case> cases = chosen(TextBench.CASES, TextBench.Case::name);
        List<Mode> plainModes = plainModes();
        try (Workspace workspace = Workspace.open(engine.options())) {
            Path folder = dataFolder(workspace);
            TextBench bench = new TextBench(workspace, plainModes, board);
            if (data.isEmpty()) {
                System.err.println("Generating the files ...");
                cases.forEach(read -> bench.generate(read.format(), folder, scale.orElse(1.0)));
            }
            cases.forEach(read -> requireTable(folder, read.format()));
            bench.run(cases, folder, new Turns(runs));
        }
    }

    /** The cases that --only names, or else all. */
    private <T> List<T> chosen(List<T> all, Function<T, String> name) {
        List<T> cases = all.stream()
                .filter(one -> only.isEmpty() || only.contains(name.apply(one)))
                .toList();
        require(
                only.isEmpty() || cases.size() == Set.copyOf(only).size(),
                "--only takes " + all.stream().map(name).collect(joining(", ")));
        return cases;
    }

    /** Of the suites write and text. */
    private List<Mode> plainModes() {
        List<Mode> all = List.of(Mode.DEFAULT, Mode.STEPWISE, Mode.AUTO);
        require(all.containsAll(modes), "write and text have only the modes " + all);
        require(
                cores.isEmpty() && timeout.isEmpty() && !explain,
                "write and text take neither --cores, --timeout nor --explain");
        return modes.isEmpty() ? all : modes.stream().distinct().toList();
    }

    private void requireTable(Path folder, String table) {
        require(Files.exists(folder.resolve(table)), "there is no " + folder.resolve(table));
    }

    private Path dataFolder(Workspace workspace) {
        return data.or(() -> keep).orElse(workspace.folder().resolve("data")).toAbsolutePath();
    }

    private Suite suite() throws IOException {
        if (suiteName != SuiteName.SQL) {
            return requireNonNull(Suite.builtIn().get(suiteName.name().toLowerCase(Locale.ROOT)));
        }
        require(data.isPresent() && queries.isPresent(), "sql needs --data and --queries");
        require(keep.isEmpty() && scale.isEmpty(), "sql generates nothing, so it takes neither --keep nor --scale");
        Stream.of(data.get(), queries.get())
                .forEach(folder -> require(
                        Files.isDirectory(folder),
                        "there is no folder " + folder + " for "
                                + (folder.equals(data.get()) ? "--data" : "--queries")));
        Suite suite = SqlSuite.of(data.get(), queries.get());
        require(
                !suite.tables().isEmpty(),
                "there is no table in " + data.get() + "; each is a folder of Parquet files, or one .parquet file");
        require(!suite.cases().isEmpty(), "there is no .sql file in " + queries.get());
        return suite;
    }

    /** A case runs many times, on views of the user's own files. */
    private void requireQuery(SparkSession spark, Suite.Case query) {
        try {
            require(
                    !spark.sessionState()
                            .sqlParser()
                            .parsePlan(query.sql())
                            .exists(node -> node instanceof org.apache.spark.sql.catalyst.plans.logical.Command
                                    || node instanceof ParsedStatement
                                    || node instanceof CompoundBody
                                    || node.nodeName().matches(".*(Insert|Execute|Call|UnresolvedIdentifier).*")),
                    query.name() + ".sql is not a query; only queries are timed, so that no data is changed");
        } catch (ParseException e) {
            throw new QueryException(
                    query.name() + ".sql is not one statement of Spark SQL: "
                            + String.valueOf(e.getMessage())
                                    .strip()
                                    .lines()
                                    .findFirst()
                                    .orElse(""),
                    e);
        }
    }

    private void queries() throws IOException {
        Suite suite = suite();
        require(
                !modes.contains(Mode.DUCKDB)
                        || (suite.results() != Suite.Results.SUMMED && suite.results() != Suite.Results.WRITTEN),
                "duckdb is a mode of tpch, tpcds and sql");
        List<Suite.Case> cases = chosen(suite.cases(), Suite.Case::name);
        data.ifPresent(folder -> suite.tables().forEach(table -> requireTable(folder, table)));
        Map<String, Object> options = new HashMap<>(engine.options());
        options.putAll(format.options());
        cores.ifPresent(n -> options.putAll(Map.of("spark.default.parallelism", n, "spark.stepwise.cluster.cores", n)));
        try (Workspace workspace = Workspace.open(options)) {
            Path folder = dataFolder(workspace);
            cases.forEach(query -> requireQuery(workspace.spark(), query));
            if (data.isEmpty()) {
                System.err.println("Generating the tables ...");
                suite.generate(workspace.spark(), folder, scale.orElse(suite.defaultScale()));
                layout.apply(workspace.spark(), folder, suite.facts());
            }
            System.err.println("Warming up ...");
            suite.writeWarmUp(workspace.spark(), folder, workspace.folder().resolve("warm-up"));
            runners(suite, workspace, workspace.folder().resolve("warm-up"))
                    .forEach(runner -> cases.forEach(runner::run));
            List<Runner> runners = runners(suite, workspace, folder);
            Turns turns = new Turns(runs);
            cases.forEach(query -> measure(query, runners, turns));
        }
    }

    /** In their rows, or in that Stepwise alone has failed. */
    private static boolean differ(List<Runner.Run> runs) {
        List<Runner.Run> finished = runs.stream()
                .filter(run -> run.measurement().error() == null
                        && !run.measurement().mode().equals(Mode.DUCKDB.toString()))
                .toList();
        return finished.stream().map(Runner.Run::rows).distinct().count() > 1
                || (!finished.isEmpty()
                        && runs.stream()
                                .map(Runner.Run::measurement)
                                .anyMatch(run -> run.error() != null
                                        && !run.timedOut()
                                        && Mode.valueOf(run.mode().toUpperCase(Locale.ROOT))
                                                .isStepwise()));
    }

    private List<Runner> runners(Suite suite, Workspace workspace, Path folder) {
        Optional<Duration> limit = timeout.map(seconds -> Duration.ofMillis((long) Math.ceil(seconds * 1000)));
        Path stored = format.copy(
                workspace.spark(),
                folder,
                suite.tables(),
                layout == TableLayout.DAYS && format != TableFormat.PARQUET ? suite.facts() : Map.of(),
                // Nothing is written among the user's own files.
                data.map(Path::toAbsolutePath).filter(folder::equals).isPresent() ? workspace.folder() : folder);
        return (modes.isEmpty() ? suite.defaultModes() : modes)
                .stream()
                        .filter(mode -> mode != Mode.CBO || format == TableFormat.PARQUET)
                        .distinct()
                        .<Runner>map(mode -> mode == Mode.DUCKDB
                                ? new DuckDbRunner(
                                        suite, folder, workspace.folder().resolve("duckdb"), limit)
                                : new SparkRunner(
                                        suite,
                                        mode,
                                        engine,
                                        format,
                                        workspace.spark(),
                                        stored,
                                        workspace.folder().resolve("runner-" + UUID.randomUUID()),
                                        limit))
                        .toList();
    }

    private void measure(Suite.Case query, List<Runner> runners, Turns turns) {
        Collection<List<Runner.Run>> done = turns.take(
                        runners,
                        runner -> runner.run(query),
                        run -> run.measurement().error() != null)
                .values();
        for (List<Runner.Run> ofMode : done) {
            board.add(Measurement.median(
                    ofMode.stream().map(Runner.Run::measurement).toList()));
            if (explain) {
                System.err.println(ofMode.get(ofMode.size() - 1).plans().get());
            }
        }
        Comparison jobs = board.measurements()
                .compare(Mode.AUTO, Mode.DEFAULT)
                .only(run -> run.name().equals(query.name()));
        board.failIf(
                jobs.pairs().stream().anyMatch(pair -> JobFiles.small(pair.own()) > JobFiles.small(pair.baseline())),
                query.name() + " writes more small files than default Spark");
        List<Runner.Run> all = done.stream().flatMap(List::stream).toList();
        board.failIf(differ(all), "the results of " + query.name() + " differ between runs or modes");
        board.failIf(
                all.stream().map(Runner.Run::measurement).allMatch(run -> run.error() != null && !run.timedOut()),
                query.name() + " fails in every mode");
    }

    private void require(boolean condition, String message) {
        if (!condition) {
            throw new ParameterException(requireNonNull(spec).commandLine(), message);
        }
    }
}
