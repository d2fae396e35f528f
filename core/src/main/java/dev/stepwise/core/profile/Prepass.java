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

/** The profile of one query's sources. A source that the query scans several times is measured once. */
public final class Prepass implements Profile {
    /** Inputs that together take less than this in memory need no decision that a sample could improve. */
    private static final double TINY_BYTES = 8 << 20;

    private record Measured(List<Slot> columns, SourceProfile profile) {}

    private final Function<Scan, Source> sources;
    private final Budget budget;
    private final boolean mayProbe;
    private final IdentityHashMap<Source, Measured> profiles = new IdentityHashMap<>();
    private boolean sampling;

    private Prepass(Function<Scan, Source> sources, Duration budget, boolean mayProbe) {
        this.sources = sources;
        this.budget = new Budget(budget);
        this.mayProbe = mayProbe;
    }

    /** Looks at metadata now, and samples later, as far as the planner asks. */
    public static Prepass of(Step plan, Function<Scan, Source> sources, Duration budget, boolean mayProbe) {
        Prepass prepass = new Prepass(sources, budget, mayProbe);
        Estimator metadata = new Estimator(prepass);
        Needs needs = Needs.of(plan);
        double bytes = 0;
        for (Step step : Plans.steps(plan)) {
            if (step instanceof Scan && bytes < TINY_BYTES) {
                bytes += metadata.size(step, needs.from(step))
                        .map(Size::expected)
                        .orElse(Count.UNBOUNDED);
            }
        }
        prepass.sampling = bytes >= TINY_BYTES;
        return prepass;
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
        return source.known()
                .map(known -> known.of(scan))
                .orElseGet(() -> ParquetListing.of(source.rows())
                        .<SourceProfile>map(listing -> new ParquetProfile(source, listing, scan.output(), this))
                        .orElseGet(() -> new ProbedProfile(source, scan.output(), this)));
    }

    /** From now on, answers only from what has been read. */
    public void finish() {
        budget.close();
    }

    public boolean samples() {
        return sampling;
    }

    boolean probes() {
        return sampling && mayProbe;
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
