package dev.stepwise.core.profile;

import dev.stepwise.core.catalyst.ParquetListing;
import dev.stepwise.core.io.Source;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.planner.estimate.Estimator;
import dev.stepwise.core.planner.estimate.Needs;
import dev.stepwise.core.planner.estimate.Size;
import dev.stepwise.core.session.Sessions;
import dev.stepwise.core.stats.Count;
import dev.stepwise.core.stats.KeyStats;
import dev.stepwise.core.stats.Profile;
import dev.stepwise.core.stats.Selectivity;
import dev.stepwise.core.stats.SourceProfile;
import dev.stepwise.core.stats.Width;
import java.time.Duration;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;

/** The profile of one query's sources. A source that the query scans several times is measured once. */
public final class Prepass implements Profile {
    /** Inputs that together take less than this in memory need no decision that a sample could improve. */
    private static final double TINY_BYTES = 8 << 20;

    /** {@code rows} is the size of a sample, and {@code probe} allows a job on a source without footers. */
    public record Limits(Duration time, int rows, boolean probe) {}

    private record Measured(List<Slot> columns, SourceProfile profile) {}

    private final Step plan;
    private final Needs needs;
    private final Function<Scan, Source> sources;
    private final Limits limits;
    private final Budget budget;
    private final IdentityHashMap<Source, Measured> profiles = new IdentityHashMap<>();
    private boolean weighed;
    private boolean tiny = true;

    /** It reads only as far as it is asked. */
    public Prepass(SparkSession spark, Step plan, Function<Scan, Source> sources, Limits limits) {
        this.plan = plan;
        this.needs = Needs.of(plan);
        this.sources = sources;
        this.limits = limits;
        this.budget = new Budget(spark, limits.time());
    }

    /** Judged from metadata, before which nothing is sampled. */
    public boolean isTiny() {
        if (!weighed) {
            weighed = true;
            Estimator metadata = new Estimator(this);
            double bytes = 0;
            for (Step step : Plans.steps(plan)) {
                if (step instanceof Scan && bytes < TINY_BYTES) {
                    bytes += metadata.size(step, needs.from(step))
                            .map(Size::expected)
                            .orElse(Count.UNBOUNDED);
                }
            }
            tiny = bytes < TINY_BYTES;
        }
        return tiny;
    }

    @Override
    public SourceProfile of(Scan scan) {
        Source source = sources.apply(scan);
        Measured shared = profiles.computeIfAbsent(
                source,
                s -> new Measured(
                        scan.output(),
                        Budget.attempt(() -> measuring(scan, source)).orElse(SourceProfile.UNKNOWN)));
        return new Renamed(shared.profile(), Plans.pair(scan.output(), Expressions.refs(shared.columns())));
    }

    private SourceProfile measuring(Scan scan, Source source) {
        if (source.known().isPresent()) {
            return source.known().get().of(scan);
        }
        if (source.queried()) {
            return new QueriedProfile(source, scan.output(), used(scan), this);
        }
        return Sessions.isRemote(source.spark())
                ? SourceProfile.UNKNOWN
                : ParquetListing.of(source.rows())
                        .<SourceProfile>map(listing -> new ParquetProfile(source, listing, scan.output(), this))
                        .orElseGet(() -> new ProbedProfile(source, scan.output(), this));
    }

    /** The scan's columns that any scan of its table reads. */
    private List<Slot> used(Scan scan) {
        return Plans.steps(plan).stream()
                .filter(step -> step instanceof Scan other && other.table().equals(scan.table()))
                .flatMap(other -> needs.from(other).stream().map(other.output()::indexOf))
                .distinct()
                .map(scan.output()::get)
                .toList();
    }

    /** Other work whose failure costs only estimates. */
    public <T> Optional<T> attempt(Callable<T> work) {
        return Budget.attempt(work);
    }

    /** The same, for work that may not return in time. */
    public <T> Optional<T> withinBudget(Callable<T> work) {
        return budget.run(List.of(work)).get(0);
    }

    /** The planner has no more questions, though an explanation may. */
    public void planned() {
        budget.planned();
    }

    /** From now on, answers only from what has been read. */
    public void finish() {
        budget.close();
    }

    public boolean samples() {
        return limits.rows() > 0 && !isTiny();
    }

    /** Whether what it could not answer, it could not have answered with more time or freedom either. */
    public boolean isExhaustive() {
        return probes() && !budget.isSpent();
    }

    /** Why estimates are rougher than they could be. */
    public Optional<String> note() {
        if (budget.isSpent()) {
            return Optional.of("the pre-pass ran out of time, so some steps have no estimate");
        }
        return samples()
                ? Optional.empty()
                : Optional.of((isTiny() ? "the inputs are tiny" : "sampling is off")
                        + ", so filters and keys were not sampled");
    }

    int sampleRows() {
        return limits.rows();
    }

    boolean mayQuery() {
        return limits.probe();
    }

    boolean probes() {
        return samples() && limits.probe();
    }

    Budget budget() {
        return budget;
    }

    /** Puts one scan's questions in terms of the first scan of the same source. */
    private record Renamed(SourceProfile profile, Map<Slot, Expression> columns) implements SourceProfile {
        private List<Expression> renamed(List<Expression> expressions) {
            return expressions.stream()
                    .map(expression -> expression.substitute(columns))
                    .toList();
        }

        @Override
        public Traits traits() {
            return Budget.attempt(profile::traits).orElse(Traits.UNKNOWN);
        }

        @Override
        public Optional<Count> rows(List<Expression> filters) {
            return safely(() -> profile.rows(renamed(filters)));
        }

        @Override
        public Optional<Count> volume(List<Expression> filters) {
            return safely(() -> profile.volume(renamed(filters)));
        }

        @Override
        public Optional<Selectivity> selectivity(List<Expression> filters) {
            return safely(() -> profile.selectivity(renamed(filters)));
        }

        @Override
        public Optional<Width> width(Slot column, List<Expression> filters) {
            return safely(
                    () -> profile.width(((Expression.Ref) column.ref().substitute(columns)).slot(), renamed(filters)));
        }

        @Override
        public Optional<KeyStats> keys(List<Expression> key, List<Expression> filters) {
            return safely(() -> profile.keys(renamed(key), renamed(filters)));
        }

        @Override
        public Optional<Double> changes(List<Expression> key, List<Expression> filters) {
            return safely(() -> profile.changes(renamed(key), renamed(filters)));
        }

        private static <T> Optional<T> safely(Callable<Optional<T>> question) {
            return Budget.attempt(question).flatMap(answer -> answer);
        }
    }
}
