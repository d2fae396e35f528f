package dev.stepwise.core.profile;

import dev.stepwise.core.plan.type.Type;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A sample whose columns have all been fetched. */
record HeldSample(List<List<@Nullable Object>> columns, List<Integer> runs, double fraction) implements Sample {
    @Override
    public Optional<SampledColumn> column(int position, Type type) {
        return Optional.of(SampledColumn.of(type, columns.get(position)));
    }
}
