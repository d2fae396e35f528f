package dev.stepwise.core.engine;

import dev.stepwise.core.catalyst.SessionState;
import dev.stepwise.core.catalyst.StepwiseExtension;
import dev.stepwise.core.catalyst.watch.Watch;
import dev.stepwise.core.explain.Author;
import dev.stepwise.core.explain.Explainer;
import dev.stepwise.core.history.Memo;
import dev.stepwise.core.history.MemoFolder;
import dev.stepwise.core.history.MemoStore;
import dev.stepwise.core.history.Recollection;
import dev.stepwise.core.log.Warnings;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.planner.Environment;
import dev.stepwise.core.planner.Planner;
import dev.stepwise.core.planner.decide.Decision;
import dev.stepwise.core.planner.estimate.ResultProfile;
import dev.stepwise.core.profile.Prepass;
import dev.stepwise.core.session.Option;
import dev.stepwise.core.session.SessionOptions;
import dev.stepwise.core.session.Sessions;
import dev.stepwise.core.session.SparkVersions;
import dev.stepwise.core.stats.Profile;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives the planner a query's evidence, from its history and its pre-pass, and logs what is decided. */
final class Tuner {
    private static final Logger LOG = LoggerFactory.getLogger("dev.stepwise");
    private static final int MOST_SAMPLE_ROWS = 1_000_000;

    /** How long a query waits for the run before it to be remembered. */
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    private final SparkSession spark;
    private final Warnings warnings;
    private final Environments environments;
    private final MemoStore memory = MemoStore.inMemory();

    Tuner(SparkSession spark, Warnings warnings) {
        this.spark = spark;
        this.warnings = warnings;
        this.environments = new Environments(spark);
    }

    Tuned tune(Step written, Sources sources, SessionOptions options, RunOptions run) {
        long start = System.nanoTime();
        Optional<String> noExtension = whyNoExtension();
        Environment environment = environments.of(options, noExtension.isEmpty(), run.rewrites());
        Step normal = Planner.normalized(written);
        Prepass prepass = new Prepass(
                spark,
                normal,
                sources,
                new Prepass.Limits(
                        options.time(Option.PREPASS_BUDGET.key()).orElse(Duration.ZERO),
                        options.count(Option.PREPASS_ROWS.key(), 0, MOST_SAMPLE_ROWS)
                                .orElse(0),
                        options.is(Option.PREPASS_PROBE)));
        Optional<Recollection> history;
        Planner.Planned planned;
        try {
            boolean remembers = !prepass.isTiny()
                    && options.is(Option.HISTORY_ENABLED)
                    && run.pretence().isEmpty()
                    && !Sessions.isRemote(spark);
            history = remembers
                    ? prepass.attempt(() -> recollection(normal, sources, options, prepass))
                    : Optional.empty();
            Profile measured = history.map(Profile.class::cast).orElse(prepass);
            planned = Planner.plan(
                    normal, run.pretence().map(change -> change.apply(measured)).orElse(measured), environment);
        } finally {
            prepass.planned();
        }
        Duration time = Duration.ofNanos(System.nanoTime() - start);

        List<String> faults =
                Plans.concat(noExtension.stream().toList(), planned.decisions().warnings());
        faults.forEach(warnings::once);
        log(planned);
        List<String> notes = Stream.of(
                        faults.stream(),
                        prepass.note().filter(note -> run.pretence().isEmpty()).stream(),
                        history.flatMap(Recollection::note).stream())
                .flatMap(part -> part)
                .toList();
        Author author = history.filter(Recollection::recalls).isPresent()
                ? Author.HISTORY
                : prepass.samples() ? Author.SAMPLE : Author.METADATA;
        return new Tuned(
                planned.plan(),
                step -> planned.decisions().of(step).map(Decision::settings),
                noExtension.isEmpty(),
                environment.cores(),
                time,
                () -> Explainer.tuned(written, planned, author, notes),
                () -> {
                    prepass.finish();
                    return Optional.of(new ResultProfile(planned.sizes().estimator(), planned.plan()));
                },
                execution -> history.ifPresent(own -> own.learn(planned.plan(), execution, prepass.isExhaustive())));
    }

    private Recollection recollection(Step normal, Sources sources, SessionOptions options, Prepass prepass) {
        Watch.catchUp(spark, PATIENCE);
        MemoStore store = options.text(Option.HISTORY_FOLDER.key())
                .map(folder ->
                        budgeted(new MemoFolder(folder, SessionState.hadoopConfiguration(spark), warnings), prepass))
                .orElse(memory);
        return new Recollection(normal, sources::location, prepass, store);
    }

    /** A file system that does not answer must not hold the query up for longer than a sample may. */
    private static MemoStore budgeted(MemoStore folder, Prepass prepass) {
        return new MemoStore() {
            @Override
            public Optional<Memo> read(String query) {
                return prepass.withinBudget(() -> folder.read(query)).flatMap(memo -> memo);
            }

            @Override
            public void write(String query, Memo memo) {
                folder.write(query, memo);
            }
        };
    }

    private Optional<String> whyNoExtension() {
        String loss =
                ", so only join hints and rewrites apply: no partition count, coalescing or skew option of a step, and no join that is decided on a measured size.";
        if (Sessions.isRemote(spark)) {
            return Optional.of("This is a Spark Connect session" + loss);
        }
        if (!SparkVersions.isKnown(spark.version())) {
            return Optional.of(
                    "Stepwise knows Spark " + SparkVersions.KNOWN + ", but this is " + spark.version() + loss);
        }
        return SessionState.hasExtension(spark)
                ? Optional.empty()
                : Optional.of("The Stepwise extension is not loaded in this session" + loss
                        + " Put Stepwise on the class path before the session is built and merge META-INF/services when shading, or set spark.sql.extensions="
                        + StepwiseExtension.class.getName() + ".");
    }

    private static void log(Planner.Planned planned) {
        if (LOG.isInfoEnabled()) {
            for (Step step : Explainer.visible(planned.plan())) {
                Decision decision = planned.decisions().of(step).orElse(Decision.NONE);
                List<String> reasons = Plans.concat(step.label().rewrites(), decision.reasons());
                if (!reasons.isEmpty()) {
                    LOG.info(
                            "{}: {}",
                            step.label(),
                            String.join(
                                    "; ",
                                    decision.settings().isEmpty()
                                            ? reasons
                                            : Plans.concat(
                                                    List.of(decision.settings().toString()), reasons)));
                }
            }
        }
    }
}
