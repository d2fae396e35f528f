package dev.stepwise.core.engine;

import com.google.common.base.Suppliers;
import dev.stepwise.core.QueryException;
import dev.stepwise.core.catalyst.SessionState;
import dev.stepwise.core.catalyst.StepwiseExtension;
import dev.stepwise.core.compile.PlanCompiler;
import dev.stepwise.core.compile.Validation;
import dev.stepwise.core.explain.Explainer;
import dev.stepwise.core.log.Warnings;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.check.Mistakes;
import dev.stepwise.core.plan.check.NullChecks;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.planner.Planner;
import dev.stepwise.core.planner.decide.Decision;
import dev.stepwise.core.planner.decide.Decisions;
import dev.stepwise.core.planner.estimate.ResultProfile;
import dev.stepwise.core.profile.Prepass;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/** Prepares queries on one session. It is safe to share between threads. */
public final class Engine {
    private static final String NO_EXTENSION =
            "The Stepwise extension is not loaded in this session, so only join hints and rewrites apply. "
                    + "Put Stepwise on the class path before the session is built and merge META-INF/services when shading, "
                    + "or set spark.sql.extensions=" + StepwiseExtension.class.getName() + ".";

    private final SparkSession spark;
    private final Warnings warnings = new Warnings();

    public Engine(SparkSession spark) {
        this.spark = spark;
    }

    /**
     * Checks, plans and compiles a query.
     *
     * @throws QueryException listing every mistake in the query and its bindings
     */
    public PreparedPlan prepare(Step query, Type.Struct row, RunOptions run) {
        SessionOptions options = new SessionOptions(spark);
        Step named = Plans.named(query);
        Sources sources = new Sources(spark, named, run.bindings());
        QueryException.throwIfAny(Stream.of(Mistakes.in(named), Decisions.conflicts(named), sources.problems())
                .flatMap(List::stream)
                .toList());
        Step plan = NullChecks.added(named, row);

        if (!options.enabled()) {
            return new PreparedPlan(
                    PlanCompiler.compile(spark, plan, row, sources.rowsFor(plan), step -> Optional.empty(), false),
                    () -> Explainer.untuned(plan, "spark.stepwise.enabled is false, so nothing is tuned"),
                    Duration.ZERO,
                    Optional::empty);
        }
        long start = System.nanoTime();
        boolean loaded = SessionState.hasExtension(spark);
        Prepass prepass = Prepass.of(plan, sources, options.prepassBudget(), options.mayProbe());
        Planner.Planned planned =
                Planner.plan(plan, run.pretence().apply(prepass), options.environment(loaded, run.rewrites()));
        Duration planning = Duration.ofNanos(System.nanoTime() - start);

        List<String> notes = Plans.concat(
                loaded ? List.of() : List.of(NO_EXTENSION), planned.decisions().warnings());
        notes.forEach(warnings::once);
        List<String> explained = Plans.concat(
                notes,
                prepass.samples() ? List.of() : List.of("the inputs are tiny, so filters and keys were not sampled"));
        return new PreparedPlan(
                PlanCompiler.compile(
                        spark,
                        planned.plan(),
                        row,
                        sources.rowsFor(planned.plan()),
                        step -> planned.decisions().of(step).map(Decision::settings),
                        loaded),
                Suppliers.memoize(() -> Explainer.tuned(planned, explained))::get,
                planning,
                () -> {
                    prepass.finish();
                    return Optional.of(new ResultProfile(planned.sizes().estimator(), planned.plan()));
                });
    }

    /** Reads a whole source, and throws a {@link QueryException} that lists every column which breaks its declaration. */
    public void validate(Scan scan) {
        Sources sources = new Sources(spark, scan, Map.of());
        QueryException.throwIfAny(sources.problems());
        QueryException.throwIfAny(Validation.breaches(sources.apply(scan).rows(), scan.table()));
    }
}
