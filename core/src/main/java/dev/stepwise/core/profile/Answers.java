package dev.stepwise.core.profile;

import com.google.common.base.Suppliers;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Scan;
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
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What has been asked of one source. Each question is put in terms of the source's first scan, and answered once, within the budget. The
 * answers are a few numbers each, and outlive the samples that they came from.
 */
final class Answers {
    private enum Kind {
        ROWS,
        VOLUME,
        SELECTIVITY,
        WIDTH,
        KEYS,
        CHANGES
    }

    private record Question(Kind kind, boolean sampled, List<Expression> subject, List<Expression> filters) {}

    private final List<Slot> columns;
    private final Budget budget;
    private final Supplier<TableReader> opener;
    private final Map<Question, Optional<?>> known = new HashMap<>();
    private final Supplier<SourceProfile.Traits> traits;
    private volatile @Nullable TableReader reader;
    private boolean closed;

    Answers(List<Slot> columns, Budget budget, Supplier<TableReader> opener) {
        this.columns = columns;
        this.budget = budget;
        this.opener = opener;
        this.traits = Suppliers.memoize(
                () -> budget.within(() -> reader().traits()).orElse(SourceProfile.Traits.UNKNOWN))::get;
    }

    /** Drops the footers and samples. A later question reads files again, but repeats no probe. */
    void release() {
        closed |= Optional.ofNullable(reader).filter(TableReader::hasProbed).isPresent();
        reader = null;
    }

    private TableReader reader() {
        TableReader open = Optional.ofNullable(reader).orElseGet(opener);
        reader = open;
        return open;
    }

    SourceProfile of(Scan scan, boolean sampled) {
        Map<Slot, Expression> names = Plans.pair(scan.output(), Expressions.refs(columns));
        return new SourceProfile() {
            @Override
            public Traits traits() {
                return traits.get();
            }

            @Override
            public Optional<Count> rows(List<Expression> filters) {
                return answer(Kind.ROWS, List.of(), filters, (source, q) -> source.rows(q.filters()));
            }

            @Override
            public Optional<Count> volume(List<Expression> filters) {
                return answer(Kind.VOLUME, List.of(), filters, (source, q) -> source.volume(q.filters()));
            }

            @Override
            public Optional<Selectivity> selectivity(List<Expression> filters) {
                return answer(Kind.SELECTIVITY, List.of(), filters, (source, q) -> source.selectivity(q.filters()));
            }

            @Override
            public Optional<Width> width(Slot column, List<Expression> filters) {
                Slot own = columns.get(scan.output().indexOf(column));
                return answer(
                        Kind.WIDTH, List.of(column.ref()), filters, (source, q) -> source.width(own, q.filters()));
            }

            @Override
            public Optional<KeyStats> keys(List<Expression> key, List<Expression> filters) {
                return answer(Kind.KEYS, key, filters, (source, q) -> source.keys(q.subject(), q.filters()));
            }

            @Override
            public Optional<Double> changes(List<Expression> key, List<Expression> filters) {
                return answer(Kind.CHANGES, key, filters, (source, q) -> source.changes(q.subject(), q.filters()));
            }

            @SuppressWarnings("unchecked") // Each kind of question has one class of answer.
            private <T> Optional<T> answer(
                    Kind kind,
                    List<Expression> subject,
                    List<Expression> filters,
                    BiFunction<SourceProfile, Question, Optional<T>> ask) {
                return (Optional<T>) known.computeIfAbsent(
                        new Question(kind, sampled, renamed(subject), renamed(filters)),
                        question -> closed
                                ? Optional.empty()
                                : budget.within(() -> ask.apply(sampled ? reader() : reader().metadata(), question))
                                        .flatMap(found -> found));
            }

            private List<Expression> renamed(List<Expression> expressions) {
                return scan.output().equals(columns)
                        ? expressions
                        : expressions.stream()
                                .map(value -> value.substitute(names))
                                .toList();
            }
        };
    }
}
