package dev.stepwise.core.profile;

import com.google.common.base.Suppliers;
import dev.stepwise.core.catalyst.DatasetFacts;
import dev.stepwise.core.catalyst.ParquetListing;
import dev.stepwise.core.compile.ExpressionCompiler;
import dev.stepwise.core.io.Source;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.stats.Count;
import dev.stepwise.core.stats.KeyStats;
import dev.stepwise.core.stats.Selectivity;
import dev.stepwise.core.stats.SourceProfile;
import dev.stepwise.core.stats.Width;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;

/** A Parquet table: sizes from its footers, and the rest from a sample of the partitions that the filters leave. */
final class ParquetProfile implements SourceProfile {
    private record Measured(Footers footers, Supplier<SampleStats> sample) {}

    private final Source source;
    private final ParquetListing listing;
    private final List<Slot> columns;
    private final Prepass prepass;
    private final Map<List<Expression>, Optional<Measured>> byPruning = new HashMap<>();
    private final Supplier<Traits> traits = Suppliers.memoize(this::findTraits)::get;

    ParquetProfile(Source source, ParquetListing listing, List<Slot> columns, Prepass prepass) {
        this.source = source;
        this.listing = listing;
        this.columns = columns;
        this.prepass = prepass;
    }

    @Override
    public Traits traits() {
        return traits.get();
    }

    private Traits findTraits() {
        boolean stored = IntStream.range(0, columns.size())
                .allMatch(i -> listing.column(i).isPresent());
        return new Traits(
                new DatasetFacts(source.rows()).rows().orElse(0),
                stored,
                source.hasPlainStrings(),
                listing.buckets(),
                IntStream.range(0, columns.size())
                        .filter(listing::isPartition)
                        .boxed()
                        .toList());
    }

    @Override
    public Optional<Count> rows(List<Expression> filters) {
        return measured(filters).map(measured -> measured.footers().rows());
    }

    @Override
    public Optional<Selectivity> selectivity(List<Expression> filters) {
        List<Expression> rest = unpruned(filters);
        return rest.isEmpty() ? Optional.of(Selectivity.ALL) : sample(filters).map(sample -> sample.selectivity(rest));
    }

    @Override
    public Optional<Width> width(Slot column, List<Expression> filters) {
        return measured(filters)
                .flatMap(m -> listing.column(columns.indexOf(column))
                        .flatMap(m.footers()::width)
                        .or(() -> prepass.sampleRows() > 0 ? m.sample().get().width(column) : Optional.empty()));
    }

    @Override
    public Optional<KeyStats> keys(List<Expression> key, List<Expression> filters) {
        return sample(filters).flatMap(sample -> sample.keys(key, unpruned(filters)));
    }

    @Override
    public Optional<Double> changes(List<Expression> key, List<Expression> filters) {
        return sample(filters).flatMap(sample -> sample.changes(key, unpruned(filters)));
    }

    private Optional<SampleStats> sample(List<Expression> filters) {
        return prepass.samples()
                ? measured(filters).map(measured -> measured.sample().get())
                : Optional.empty();
    }

    private boolean prunes(Expression filter) {
        return !filter.isOpaque()
                && !filter.slots().isEmpty()
                && filter.slots().stream()
                        .allMatch(slot -> columns.contains(slot) && listing.isPartition(columns.indexOf(slot)));
    }

    private List<Expression> unpruned(List<Expression> filters) {
        return filters.stream().filter(filter -> !prunes(filter)).toList();
    }

    private Optional<Measured> measured(List<Expression> filters) {
        return byPruning.computeIfAbsent(
                filters.stream().filter(this::prunes).toList(),
                pruning -> Budget.attempt(() -> {
                    ParquetListing files = pruning.isEmpty() ? listing : pruned(pruning);
                    Footers footers = Footers.read(files, prepass.budget()).orElseThrow();
                    return new Measured(
                            footers,
                            Suppliers.memoize(() -> new SampleStats(
                                    source.rows(),
                                    new ParquetSample(files, footers, prepass.sampleRows(), prepass.budget()),
                                    columns))::get);
                }));
    }

    private ParquetListing pruned(List<Expression> pruning) {
        Column condition = ExpressionCompiler.compile(
                source.spark(),
                Expressions.and(pruning),
                slot -> functions.col(source.rows().columns()[columns.indexOf(slot)]));
        return ParquetListing.of(source.rows().where(condition)).orElseThrow();
    }
}
