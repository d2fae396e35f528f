package dev.stepwise.core.profile;

import com.google.common.base.Suppliers;
import dev.stepwise.core.catalyst.DatasetFacts;
import dev.stepwise.core.catalyst.FirstRows;
import dev.stepwise.core.io.OpenedTable;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.stats.Count;
import dev.stepwise.core.stats.KeyStats;
import dev.stepwise.core.stats.Selectivity;
import dev.stepwise.core.stats.Width;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Supplier;

/**
 * Any source without footers. It gets at most one probe, for its first rows. If those are all it has, they say everything;
 * otherwise they give only widths, since the head of a source misleads about keys and filters.
 */
final class ProbedProfile implements TableReader {
    private static final int PROBE_ROWS = 10_000;

    /** Below this Spark's own estimate decides well enough, and a job would cost more than it saves. */
    private static final int TOO_FEW_TO_PROBE = 50_000;

    private record Probe(int rows, boolean isWhole, SampleStats stats) {}

    private final OpenedTable source;
    private final DatasetFacts facts;
    private final List<Slot> columns;
    private final Resources resources;
    private boolean probed;
    private final Supplier<Optional<Probe>> probe = Suppliers.memoize(this::takeHead)::get;
    private final Supplier<Optional<Integer>> counted = Suppliers.memoize(this::count)::get;

    ProbedProfile(OpenedTable source, List<Slot> columns, Resources resources) {
        this.source = source;
        this.facts = new DatasetFacts(source.rows());
        this.columns = columns;
        this.resources = resources;
    }

    @Override
    public Traits traits() {
        return SourceTraits.of(source, facts.isLocal(), List.of(), facts.partitionColumns());
    }

    @Override
    public boolean isInMemory() {
        return facts.isLocal();
    }

    @Override
    public boolean hasProbed() {
        return probed;
    }

    @Override
    public Optional<Count> knownRows(List<Expression> filters) {
        return facts.database().isPresent() ? Optional.empty() : volume(filters);
    }

    @Override
    public Optional<Count> volume(List<Expression> filters) {
        if (facts.exactRows().isPresent()) {
            return Optional.of(Count.exactly(facts.exactRows().getAsDouble()));
        }
        if (facts.database().isPresent()) {
            return (resources.limits().probe() ? counted.get() : Optional.<Integer>empty())
                    .filter(rows -> rows <= PROBE_ROWS)
                    .map(rows -> new Count(rows, rows, Count.UNBOUNDED, Count.Evidence.SAMPLE));
        }
        return facts.rows().stream()
                .mapToObj(rows -> new Count(rows, rows * 4, atMost(), Count.Evidence.GUESS))
                .findFirst();
    }

    @Override
    public Optional<Count> rows(List<Expression> filters) {
        if (facts.exactRows().isPresent() || facts.database().isPresent()) {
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

    /** A row takes at least one character and a line end, since it may lack columns. */
    private double atMost() {
        return source.textBytes().isPresent() ? (double) source.textBytes().getAsLong() / 2 + 1 : Count.UNBOUNDED;
    }

    @Override
    public Optional<Selectivity> selectivity(List<Expression> filters) {
        return probe().filter(Probe::isWhole).map(whole -> whole.stats().selectivity(filters));
    }

    @Override
    public Optional<Width> knownWidth(Slot column, List<Expression> filters) {
        return source.textBytes().stream()
                .mapToObj(bytes -> new Width(Width.assumed(column.type()).average(), (double) bytes))
                .findFirst();
    }

    @Override
    public Optional<Width> width(Slot column, List<Expression> filters) {
        return source.textBytes().isPresent()
                ? knownWidth(column, filters)
                : probe().flatMap(head -> head.stats()
                        .width(column)
                        .map(width -> facts.isLocal() && head.isWhole()
                                ? new Width(width.average(), width.average() * head.rows())
                                : width));
    }

    @Override
    public Optional<KeyStats> keys(List<Expression> key, List<Expression> filters) {
        return probe().filter(Probe::isWhole).flatMap(whole -> whole.stats().keys(key, filters));
    }

    @Override
    public Optional<SampleStats> sample(List<Expression> key, List<Expression> filters) {
        return probe().filter(Probe::isWhole).map(Probe::stats);
    }

    @Override
    public boolean isReadWhole(List<Expression> filters) {
        return probe().filter(Probe::isWhole).isPresent();
    }

    private Optional<Probe> probe() {
        boolean worthAJob = resources.limits().probe()
                && facts.rows().orElse(Count.UNBOUNDED) > TOO_FEW_TO_PROBE
                && facts.streams();
        return facts.isLocal() || worthAJob ? probe.get() : Optional.empty();
    }

    private Optional<Integer> count() {
        probed = true;
        Callable<Integer> task = () -> facts.database().orElseThrow().count(PROBE_ROWS + 1);
        return resources.budget().read(List.of(task)).get(0);
    }

    private Optional<Probe> takeHead() {
        probed = !facts.isLocal();
        SampleMemory memory = resources.memory();
        return memory.keeping(account -> resources
                .budget()
                .query(() -> FirstRows.of(source.rows(), PROBE_ROWS, memory.shareOfAQuestion() / 2))
                .map(head -> {
                    head.columns()
                            .forEach(column -> account.accept(column.stream()
                                    .mapToLong(SampleMemory::bytesOf)
                                    .sum()));
                    return new Probe(
                            head.rows(),
                            head.whole(),
                            new SampleStats(
                                    source.rows(),
                                    new HeldSample(head.columns(), List.of(head.rows()), 1),
                                    columns,
                                    memory));
                }));
    }
}
