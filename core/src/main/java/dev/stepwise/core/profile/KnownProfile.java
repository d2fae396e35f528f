package dev.stepwise.core.profile;

import dev.stepwise.core.io.OpenedTable;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.planner.estimate.ResultProfile;
import dev.stepwise.core.session.Sessions;
import dev.stepwise.core.stats.Count;
import dev.stepwise.core.stats.KeyStats;
import dev.stepwise.core.stats.Width;
import java.util.List;
import java.util.Optional;

/** A source that is not read: a cached query, which brings its estimates, or one that a Connect client knows nothing of. */
record KnownProfile(OpenedTable table, List<Slot> columns) implements TableReader {
    @Override
    public Traits traits() {
        return Sessions.isRemote(table.spark())
                ? Traits.UNKNOWN
                : SourceTraits.of(table, table.rows(), false, List.of(), List.of());
    }

    @Override
    public boolean isInMemory() {
        return true;
    }

    @Override
    public Optional<Count> rows(List<Expression> filters) {
        return table.known().flatMap(ResultProfile::rows);
    }

    @Override
    public Optional<Count> knownRows(List<Expression> filters) {
        return rows(filters);
    }

    @Override
    public Optional<Width> width(Slot column, List<Expression> filters) {
        return table.known().map(known -> known.widths().get(columns.indexOf(column)));
    }

    @Override
    public Optional<Width> knownWidth(Slot column, List<Expression> filters) {
        return width(column, filters);
    }

    @Override
    public Optional<KeyStats> keys(List<Expression> key, List<Expression> filters) {
        return table.known()
                .filter(any -> key.stream().allMatch(Expression.Ref.class::isInstance))
                .flatMap(known -> known.keys(
                        Expressions.slots(key).stream().map(columns::indexOf).toList()));
    }
}
