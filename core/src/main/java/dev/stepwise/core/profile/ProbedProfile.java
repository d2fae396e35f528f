package dev.stepwise.core.profile;

import com.google.common.base.Suppliers;
import dev.stepwise.core.catalyst.DatasetFacts;
import dev.stepwise.core.io.Source;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.stats.Count;
import dev.stepwise.core.stats.KeyStats;
import dev.stepwise.core.stats.Selectivity;
import dev.stepwise.core.stats.SourceProfile;
import dev.stepwise.core.stats.Width;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Any source without footers. It gets at most one probe, for its first rows. If those are all it has, they say everything;
 * otherwise they give only widths, since the head of a source misleads about keys and filters.
 */
final class ProbedProfile implements SourceProfile {
    private static final int PROBE_ROWS = 10_000;

    /** Below this Spark's own estimate decides well enough, and a job would cost more than it saves. */
    private static final int TOO_FEW_TO_PROBE = 50_000;

    private record Head(List<List<@Nullable Object>> columns, int rows) implements Sample {
        @Override
        public List<Integer> runs() {
            return List.of(rows);
        }

        @Override
        public double fraction() {
            return 1;
        }

        @Override
        public Optional<List<@Nullable Object>> column(int position, Type type) {
            return Optional.of(columns.get(position));
        }
    }

    private record Probe(int rows, SampleStats stats) {
        boolean isWhole() {
            return rows <= PROBE_ROWS;
        }
    }

    private final Source source;
    private final DatasetFacts facts;
    private final List<Slot> columns;
    private final Prepass prepass;
    private final Supplier<Optional<Probe>> probe = Suppliers.memoize(this::takeHead)::get;
    private final Supplier<Optional<Integer>> counted = Suppliers.memoize(this::count)::get;

    ProbedProfile(Source source, List<Slot> columns, Prepass prepass) {
        this.source = source;
        this.facts = new DatasetFacts(source.rows());
        this.columns = columns;
        this.prepass = prepass;
    }

    @Override
    public Traits traits() {
        return new Traits(
                facts.rows().orElse(Count.UNBOUNDED),
                facts.isLocal(),
                source.hasPlainStrings(),
                List.of(),
                facts.partitionColumns());
    }

    @Override
    public Optional<Count> volume(List<Expression> filters) {
        if (facts.isLocal()) {
            return Optional.of(Count.exactly(facts.rows().orElseThrow()));
        }
        if (facts.database().isPresent()) {
            return (prepass.probes() ? counted.get() : Optional.<Integer>empty())
                    .filter(rows -> rows <= PROBE_ROWS)
                    .map(rows -> new Count(rows, rows, Count.UNBOUNDED, Count.Evidence.SAMPLE));
        }
        return facts.rows().stream()
                .mapToObj(rows -> new Count(rows, rows * 4, atMost(), Count.Evidence.GUESS))
                .findFirst();
    }

    @Override
    public Optional<Count> rows(List<Expression> filters) {
        if (facts.isLocal() || facts.database().isPresent()) {
            return volume(filters);
        }
        Optional<Probe> head = probe();
        return head.filter(Probe::isWhole)
                .map(whole -> new Count(whole.rows(), whole.rows(), atMost(), Count.Evidence.SAMPLE))
                .or(() -> volume(filters)
                        .map(rows -> new Count(
                                Math.max(rows.expected(), head.map(Probe::rows).orElse(0)),
                                rows.high(),
                                rows.atMost(),
                                rows.evidence())));
    }

    /** Each cell of a text file takes at least its separator. */
    private double atMost() {
        return source.textBytes().isPresent()
                ? (double) source.textBytes().getAsLong() / columns.size() + 1
                : Count.UNBOUNDED;
    }

    @Override
    public Optional<Selectivity> selectivity(List<Expression> filters) {
        return probe().filter(Probe::isWhole).map(whole -> whole.stats().selectivity(filters));
    }

    @Override
    public Optional<Width> width(Slot column, List<Expression> filters) {
        if (source.textBytes().isPresent()) {
            return Optional.of(new Width(Width.assumed(column.type()).average(), (double)
                    source.textBytes().getAsLong()));
        }
        return probe().flatMap(head -> head.stats()
                .width(column)
                .map(width -> facts.isLocal() && head.isWhole()
                        ? new Width(width.average(), width.average() * head.rows())
                        : width));
    }

    @Override
    public Optional<KeyStats> keys(List<Expression> key, List<Expression> filters) {
        return probe().filter(Probe::isWhole).flatMap(whole -> whole.stats().keys(key, filters));
    }

    private Optional<Probe> probe() {
        boolean worthAJob =
                prepass.probes() && facts.rows().orElse(Count.UNBOUNDED) > TOO_FEW_TO_PROBE && facts.streams();
        return facts.isLocal() || worthAJob ? probe.get() : Optional.empty();
    }

    private Optional<Integer> count() {
        Callable<Integer> task = () -> facts.database().orElseThrow().count(PROBE_ROWS + 1);
        return prepass.budget().run(List.of(task)).get(0);
    }

    private Optional<Probe> takeHead() {
        Optional<List<List<@Nullable Object>>> head = prepass.budget().query(() -> facts.head(PROBE_ROWS + 1));
        return head.map(values -> new Probe(
                values.get(0).size(),
                new SampleStats(source.rows(), new Head(values, values.get(0).size()), columns)));
    }
}
