package dev.stepwise.core.engine;

import dev.stepwise.core.QueryException;
import dev.stepwise.core.catalyst.SparkQuery;
import dev.stepwise.core.catalyst.TuningRequest;
import dev.stepwise.core.log.Warnings;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Settings;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.planner.decide.Decision;
import dev.stepwise.core.planner.estimate.ResultProfile;
import dev.stepwise.core.session.Option;
import dev.stepwise.core.session.SessionOptions;
import dev.stepwise.core.session.Sessions;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.SparkSession;

/** Tunes the queries that Spark's optimiser hands over. Whatever goes wrong, a query runs as Spark would have run it. */
final class SqlTuning implements TuningRequest {
    /** What the session's options ask for. There is no planner where tuning is off. */
    private record Chosen(
            Optional<BiFunction<Step, Sources, Tuned>> planner, boolean literals, Optional<ReportFolder> folder) {}

    private final SparkSession spark;
    private final Tuner tuner;
    private final Warnings warnings;
    private final RunOptions run;
    private final Consumer<PlanObserver> planned;
    private final Supplier<Runs> runs;

    /** {@code planned} is told of each plan, and {@code runs} gives the record that its actions go to. */
    SqlTuning(
            SparkSession spark,
            Tuner tuner,
            Warnings warnings,
            RunOptions run,
            Supplier<Runs> runs,
            Consumer<PlanObserver> planned) {
        this.spark = spark;
        this.tuner = tuner;
        this.warnings = warnings;
        this.run = run;
        this.runs = runs;
        this.planned = planned;
    }

    Runs runs() {
        return runs.get();
    }

    @Override
    public Optional<SparkQuery.Replacement> tune(SparkQuery query) {
        if (Sessions.isNamed(spark, Engine.PREPASS_JOB)) {
            return Optional.empty();
        }
        Chosen chosen;
        try {
            chosen = chosen(query);
        } catch (QueryException badOption) {
            String why = "the query runs untuned, since " + badOption.getMessage();
            warnings.fallback(StringUtils.capitalize(why), null);
            return Optional.of(untuned(query, why, new Chosen(Optional.empty(), false, Optional.empty())));
        }
        return Optional.of(Sessions.named(spark, Engine.PREPASS_JOB, () -> {
            try {
                return chosen.planner()
                        .map(planner -> tuned(query, planner, chosen))
                        .orElseGet(() -> untuned(query, Engine.DISABLED, chosen));
            } catch (Exception | StackOverflowError | LinkageError | AssertionError e) {
                TuningFailures.log(e, warnings);
                return untuned(query, TuningFailures.reason(e), chosen);
            }
        }));
    }

    private Chosen chosen(SparkQuery query) {
        SessionOptions options = new SessionOptions(spark);
        // Any value but false has let the query through.
        var unused = options.is(Option.AUTO);
        return new Chosen(
                options.is(Option.ENABLED)
                        ? Optional.of(tuner.tuning(options, run, true, query.write()))
                        : Optional.empty(),
                options.is(Option.REPORT_LITERALS),
                ReportFolder.of(spark, options, warnings));
    }

    private SparkQuery.Replacement tuned(SparkQuery query, BiFunction<Step, Sources, Tuned> planner, Chosen chosen) {
        long start = System.nanoTime();
        Step steps = Plans.named(query.steps());
        Sources sources = new Sources(spark, steps, Map.of());
        QueryException.throwIfAny(sources.problems());
        for (Scan scan : Plans.scans(steps)) {
            if (sources.apply(scan).known().isEmpty()) {
                query.stepsOfCache(scan).ifPresent(filling -> sources.know(scan, estimates(filling)));
            }
        }
        Tuned tuned = planner.apply(steps, sources);
        try {
            SparkQuery.Replacement plan = query.replacedBy(
                    tuned.plan(),
                    tuned.forSpark(),
                    tuned.decisions().write().map(Decision::settings).orElse(Settings.NONE));
            return watched(plan, tuned.taking(Duration.ofNanos(System.nanoTime() - start)), chosen);
        } finally {
            tuned.release().run();
        }
    }

    private ResultProfile estimates(Step query) {
        Sources sources = new Sources(spark, query, Map.of());
        QueryException.throwIfAny(sources.problems());
        return tuner.estimates(query, sources, new SessionOptions(spark), run);
    }

    private SparkQuery.Replacement untuned(SparkQuery query, String why, Chosen chosen) {
        Step whole = query.asOneStep();
        return watched(query.unchanged(whole), Tuned.not(whole, why), chosen);
    }

    private SparkQuery.Replacement watched(SparkQuery.Replacement plan, Tuned tuned, Chosen chosen) {
        PlanObserver observer = new PlanObserver(spark, tuned, runs.get(), chosen.folder());
        plan.watch(chosen.literals(), observer);
        planned.accept(observer);
        return plan;
    }
}
