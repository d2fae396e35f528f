package dev.stepwise.core.stats;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Slot;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A source as if it had many times its rows. A key whose values are nearly all different stays so; any other keeps its values and their shares. */
public record Enlarged(SourceProfile real, double factor) implements SourceProfile {
    private static final double NEARLY_ALL = 0.95;

    @Override
    public Traits traits() {
        return real.traits().withSparkRows(real.traits().sparkRows() * factor);
    }

    @Override
    public Optional<Count> rows(List<Expression> filters) {
        return real.rows(filters)
                .map(rows -> new Count(
                        rows.expected() * factor, rows.high() * factor, rows.atMost() * factor, rows.evidence()));
    }

    @Override
    public Optional<Selectivity> selectivity(List<Expression> filters) {
        return real.selectivity(filters);
    }

    @Override
    public Optional<Width> width(Slot column, List<Expression> filters) {
        return real.width(column, filters).map(width -> new Width(width.average(), width.totalAtMost() * factor));
    }

    @Override
    public Optional<KeyStats> keys(List<Expression> key, List<Expression> filters) {
        double rows = real.rows(List.of()).map(Count::expected).orElse(Count.UNBOUNDED);
        return real.keys(key, filters)
                .map(keys -> keys.domain() >= NEARLY_ALL * rows * (key.size() == 1 ? 1 - keys.nullShare() : 1)
                        ? new KeyStats(keys.distinct() * factor, keys.domain() * factor, keys.nullShare(), Map.of())
                        : keys);
    }

    @Override
    public Optional<Double> changes(List<Expression> key, List<Expression> filters) {
        return real.changes(key, filters);
    }

    @Override
    public Optional<Positions> positions(List<Expression> values, List<Expression> filters) {
        return real.positions(values, filters);
    }

    @Override
    public Optional<Double> listLength(Slot column) {
        return real.listLength(column);
    }

    @Override
    public Optional<StoredFiles> storedFiles(List<Expression> filters) {
        return real.storedFiles(filters).map(files -> new StoredFiles(files.count(), files.bytes() * factor));
    }

    @Override
    public Optional<Integer> files() {
        return real.files();
    }
}
