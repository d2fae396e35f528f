package dev.stepwise.core.engine;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Suppliers;
import com.google.common.base.Throwables;
import dev.stepwise.core.QueryException;
import dev.stepwise.core.catalyst.watch.Watch;
import dev.stepwise.core.compile.Compiled;
import dev.stepwise.core.compile.PlanCompiler;
import dev.stepwise.core.compile.Validation;
import dev.stepwise.core.explain.Explainer;
import dev.stepwise.core.explain.Explanation;
import dev.stepwise.core.log.Warnings;
import dev.stepwise.core.plan.Copies;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.check.Mistakes;
import dev.stepwise.core.plan.check.NullChecks;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.planner.decide.TuningConflicts;
import dev.stepwise.core.planner.normalize.KeepOrder;
import dev.stepwise.core.report.Reporter;
import dev.stepwise.core.session.JvmFlags;
import dev.stepwise.core.session.Option;
import dev.stepwise.core.session.SessionOptions;
import dev.stepwise.core.session.Sessions;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;

/** Prepares queries on one session. It is safe to share between threads. */
public final class Engine {
    private static final String PREPASS_JOB = "Stepwise pre-pass";
    private static final int LONGEST_JOB_NAME = 200;

    private record Built(Tuned tuned, Compiled compiled) {
        void release() {
            tuned.release().run();
        }
    }

    private final SparkSession spark;
    private final Warnings warnings = new Warnings();
    private final Tuner tuner;
    private final UserDeterminism userDeterminism;

    public Engine(SparkSession spark) {
        JvmFlags.require();
        this.spark = spark;
        this.tuner = new Tuner(spark, warnings);
        this.userDeterminism = new UserDeterminism(spark);
    }

    public SparkSession spark() {
        return spark;
    }

    /**
     * Checks, plans and compiles a query.
     *
     * @param use gets the query while its samples are still there; they are freed when it returns
     * @throws QueryException listing every mistake in the query and its bindings
     */
    public <T> T prepare(Step query, Type.Struct row, RunOptions run, Function<PreparedPlan, T> use) {
        SessionOptions options = new SessionOptions(spark);
        Step named = Plans.named(Copies.inlined(query));
        Sources sources = Sessions.named(spark, PREPASS_JOB, () -> new Sources(spark, named, run.bindings()));
        QueryException.throwIfAny(Stream.of(Mistakes.in(named), TuningConflicts.in(named), sources.problems())
                .flatMap(List::stream)
                .toList());
        Step checked = KeepOrder.apply(NullChecks.added(userDeterminism.resolved(named), row));
        Function<Tuned, Built> compiler = tuned -> new Built(
                tuned,
                PlanCompiler.compile(
                        spark,
                        tuned.plan(),
                        row,
                        sources.rowsFor(checked, tuned.plan()),
                        tuned::settings,
                        tuned.extension()));
        if (!options.is(Option.ENABLED)) {
            return use.apply(prepared(
                    compiler.apply(Tuned.not(checked, Option.ENABLED.key() + " is false, so nothing is tuned")),
                    options));
        }
        Function<Step, Built> tuning =
                plan -> tunedIfPossible(plan, tuner.tuning(plan, sources, options, run), compiler);
        Built built = tuning.apply(checked);
        try {
            Step known = userDeterminism.resolved(checked, built.compiled());
            if (!known.equals(checked)) {
                built.release();
                built = tuning.apply(known);
            }
            return use.apply(prepared(built, options));
        } finally {
            built.release();
        }
    }

    private Built tunedIfPossible(Step plan, Supplier<Tuned> tuning, Function<Tuned, Built> compiler) {
        try {
            Tuned tuned = Sessions.named(spark, PREPASS_JOB, tuning);
            try {
                return compiler.apply(tuned);
            } catch (Exception | Error e) {
                tuned.release().run();
                throw e;
            }
        } catch (Exception | StackOverflowError | LinkageError e) {
            return untunedAfter(e, plan, compiler);
        }
    }

    /** A mistake of the query's own fails here too, and is reported from here. */
    private Built untunedAfter(Throwable failure, Step plan, Function<Tuned, Built> compiler) {
        if (failure instanceof CancellationException cancelled) {
            throw cancelled;
        }
        String why = "tuning failed with " + failure.getClass().getName() + ", so the query runs untuned";
        Built untuned = compiler.apply(Tuned.not(plan, why));
        // The message may quote a literal, so only the place is logged.
        Throwable place =
                new Throwable(Throwables.getRootCause(failure).getClass().getName());
        place.setStackTrace(Throwables.getRootCause(failure).getStackTrace());
        warnings.once(StringUtils.capitalize(why), place);
        return untuned;
    }

    private PreparedPlan prepared(Built built, SessionOptions options) {
        Tuned tuned = built.tuned();
        Compiled compiled = built.compiled();
        Supplier<Explanation> explanation =
                Suppliers.memoize(() -> Sessions.named(spark, PREPASS_JOB, tuned.explanation()))::get;
        Runs runs = new Runs(
                spark,
                tuned.learner(),
                execution ->
                        new Reporter(tuned.plan(), explanation.get(), execution, tuned.cores()).report(tuned.time()));
        watch(compiled, options.is(Option.REPORT_LITERALS), runs);
        return new PreparedPlan(compiled.rows(), explanation, tuned.time(), tuned.estimates(), runs, jobName(tuned));
    }

    private void watch(Compiled compiled, boolean literals, Runs runs) {
        try {
            if (!Sessions.isRemote(spark)) {
                Watch.attach(compiled, literals, runs);
            }
        } catch (LinkageError e) {
            warnings.once("Actions are neither reported nor remembered on Spark " + spark.version(), e);
        }
    }

    private static String jobName(Tuned tuned) {
        List<Step> shown = Explainer.visible(tuned.plan());
        List<Step> chief = shown.stream()
                .filter(step -> step.label().userNamed() || tuned.settings(step).isPresent())
                .toList();
        return StringUtils.abbreviate(
                (chief.isEmpty() ? shown : chief)
                        .stream().map(step -> step.label().name()).distinct().collect(joining(", ", "Stepwise: ", "")),
                LONGEST_JOB_NAME);
    }

    /** The actions over the outermost query that the Dataset is built on. */
    public Runs runsOf(Dataset<?> rows) {
        Runs.requirePossible(spark);
        return Watch.observersOf(rows).stream()
                .map(Runs.class::cast)
                .findFirst()
                .orElseThrow(
                        () -> new QueryException("this Dataset is not built on a Stepwise query, so it has no report"));
    }

    /** Reads a whole source, and throws a {@link QueryException} that lists every column which breaks its declaration. */
    public void validate(Scan scan) {
        Sources sources = new Sources(spark, scan, Map.of());
        QueryException.throwIfAny(sources.problems());
        QueryException.throwIfAny(Sessions.named(
                spark,
                "Stepwise: validate " + scan.table().name(),
                () -> Validation.breaches(sources.apply(scan).rows(), scan.table())));
    }
}
