package dev.stepwise.core.profile;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.stats.Count;
import dev.stepwise.core.stats.Positions;
import dev.stepwise.core.stats.Selectivity;
import dev.stepwise.core.stats.SourceProfile;
import dev.stepwise.core.stats.StoredFiles;
import dev.stepwise.core.stats.Width;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Measures one source. As a profile it samples where it must; it may throw, and keeps what it has read. */
interface TableReader extends SourceProfile {
    /** {@link #rows}, as far as it can be told without a sample or a probe. */
    Optional<Count> knownRows(List<Expression> filters);

    /** The same for {@link #width}. */
    Optional<Width> knownWidth(Slot column, List<Expression> filters);

    /** Whether {@link #rows} has applied all of these filters already. */
    default boolean prunesBy(List<Expression> filters) {
        return filters.isEmpty();
    }

    /** The sample that answers questions about this key and these filters. */
    default Optional<SampleStats> sample(List<Expression> key, List<Expression> filters) {
        return Optional.empty();
    }

    @Override
    default Optional<Positions> positions(List<Expression> values, List<Expression> filters) {
        return sample(values, filters).flatMap(sample -> sample.positions(values, unpruned(filters)));
    }

    /** Those of the filters that a {@link #sample} has not passed already. */
    default List<Expression> unpruned(List<Expression> filters) {
        return filters;
    }

    /** Whether the source is so small that a sample of narrow columns is all of it. */
    default boolean isReadWhole(List<Expression> filters) {
        return false;
    }

    /** Whether the driver has the rows anyway, so that there is nothing to save by not looking at them. */
    default boolean isInMemory() {
        return false;
    }

    /** Whether it has used the one probe that its source allows. */
    default boolean hasProbed() {
        return false;
    }

    /** Hashes of the files or versions that it has counted so far, if the table can grow. It reads nothing. */
    default Stream<Long> versions() {
        return Stream.empty();
    }

    /** The view that takes no sample. */
    default SourceProfile metadata() {
        return isInMemory()
                ? this
                : new SourceProfile() {
                    @Override
                    public Traits traits() {
                        return TableReader.this.traits();
                    }

                    @Override
                    public Optional<Count> rows(List<Expression> filters) {
                        return knownRows(filters);
                    }

                    @Override
                    public Optional<Selectivity> selectivity(List<Expression> filters) {
                        return prunesBy(filters) ? Optional.of(Selectivity.ALL) : Optional.empty();
                    }

                    @Override
                    public Optional<Width> width(Slot column, List<Expression> filters) {
                        return knownWidth(column, filters);
                    }

                    @Override
                    public Optional<Double> listLength(Slot column) {
                        return TableReader.this.listLength(column);
                    }

                    @Override
                    public Optional<StoredFiles> storedFiles(List<Expression> filters) {
                        return TableReader.this.storedFiles(filters);
                    }

                    @Override
                    public Optional<Integer> files() {
                        return TableReader.this.files();
                    }
                };
    }
}
