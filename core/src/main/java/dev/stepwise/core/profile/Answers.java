package dev.stepwise.core.profile;

import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.stats.Count;
import dev.stepwise.core.stats.KeyStats;
import dev.stepwise.core.stats.Matches;
import dev.stepwise.core.stats.Partner;
import dev.stepwise.core.stats.Positions;
import dev.stepwise.core.stats.Selectivity;
import dev.stepwise.core.stats.SourceProfile;
import dev.stepwise.core.stats.StoredFiles;
import dev.stepwise.core.stats.Width;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What has been asked of one source. Each question is put in terms of the source's first scan, and answered once, within the budget. The
 * answers are small, and outlive the samples that they came from.
 */
final class Answers {
    private enum Kind {
        ROWS,
        VOLUME,
        SELECTIVITY,
        WIDTH,
        KEYS,
        CHANGES,
        POSITIONS,
        MATCHES,
        KEYS_NEAR,
        LIST_LENGTH,
        FILES,
        STORED
    }

    private record Question(
            Kind kind, boolean sampled, List<Expression> subject, List<Expression> filters, List<Link> links) {}

    private record Joined(Link link, List<Expression> filters) {}

    private final List<Slot> columns;
    private final Budget budget;
    private final Function<List<List<Expression>>, TableReader> opener;
    private final List<List<Expression>> scans = new CopyOnWriteArrayList<>();
    private final Map<Question, Optional<?>> known = new HashMap<>();
    private final Map<Expression, Expression> renamed = new HashMap<>();
    private final Map<Joined, Optional<SampledJoin>> joins = new ConcurrentHashMap<>();
    private final Map<Joined, Optional<KeyedRows>> ranges = new ConcurrentHashMap<>();
    private final Supplier<SourceProfile.Traits> traits;
    private volatile @Nullable TableReader reader;
    private boolean closed;

    /** {@code opener} gets a live view of the filters of each of the query's scans. */
    Answers(List<Slot> columns, Budget budget, Function<List<List<Expression>>, TableReader> opener) {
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
        joins.clear();
        ranges.clear();
        renamed.clear();
    }

    void isScanned(Scan scan, List<Expression> filters) {
        scans.add(renamed(scan, filters));
    }

    Stream<Long> versions() {
        return Stream.ofNullable(reader).flatMap(TableReader::versions);
    }

    TableReader reader() {
        TableReader open = Optional.ofNullable(reader).orElseGet(() -> opener.apply(scans));
        reader = open;
        return open;
    }

    private Optional<SampledJoin> join(Link link, List<Expression> filters) {
        return joins.computeIfAbsent(new Joined(link, filters), any -> link.join(reader(), filters));
    }

    private Optional<KeyedRows> near(Link link, List<Expression> filters) {
        return ranges.computeIfAbsent(new Joined(link, filters), any -> link.near(reader(), filters));
    }

    private List<Expression> renamed(Scan scan, List<Expression> expressions) {
        if (expressions.isEmpty() || scan.output().equals(columns)) {
            return expressions;
        }
        return expressions.stream()
                .map(value -> renamed.computeIfAbsent(
                        value,
                        any -> value.substitute(Maps.toMap(
                                Sets.intersection(value.slots(), scan.outputSet()),
                                slot -> own(scan, slot).ref()))))
                .toList();
    }

    private Slot own(Scan scan, Slot column) {
        return columns.get(scan.output().indexOf(column));
    }

    /** {@code others} gives the answers of the tables that the scan is joined to. */
    SourceProfile of(Scan scan, boolean sampled, Function<Scan, Answers> others) {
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
                return answer(
                        Kind.WIDTH,
                        List.of(column.ref()),
                        filters,
                        (source, q) -> source.width(own(scan, column), q.filters()));
            }

            @Override
            public Optional<KeyStats> keys(List<Expression> key, List<Expression> filters) {
                return answer(Kind.KEYS, key, filters, (source, q) -> source.keys(q.subject(), q.filters()));
            }

            @Override
            public Optional<Double> changes(List<Expression> key, List<Expression> filters) {
                return answer(Kind.CHANGES, key, filters, (source, q) -> source.changes(q.subject(), q.filters()));
            }

            @Override
            public Optional<Positions> positions(List<Expression> values, List<Expression> filters) {
                return answer(
                        Kind.POSITIONS, values, filters, (source, q) -> source.positions(q.subject(), q.filters()));
            }

            @Override
            public Optional<Double> listLength(Slot column) {
                return answer(
                        Kind.LIST_LENGTH,
                        List.of(column.ref()),
                        List.of(),
                        (source, q) -> source.listLength(own(scan, column)));
            }

            @Override
            public Optional<StoredFiles> storedFiles(List<Expression> filters) {
                return answer(Kind.STORED, List.of(), filters, (source, q) -> source.storedFiles(q.filters()));
            }

            @Override
            public Optional<Integer> files() {
                return answer(Kind.FILES, List.of(), List.of(), (source, q) -> source.files());
            }

            @Override
            public Optional<Matches> matches(Partner partner, List<Partner> earlier, List<Expression> filters) {
                return linked(
                        Kind.MATCHES,
                        List.of(),
                        filters,
                        Plans.concat(List.of(partner), earlier),
                        (source, q) -> join(q.links().get(0), q.filters())
                                .map(join -> join.after(q.links().stream()
                                        .skip(1)
                                        .flatMap(link -> join(link, q.filters())
                                                .map(SampledJoin::matched)
                                                .or(() -> near(link, q.filters()))
                                                .stream())
                                        .toList())));
            }

            @Override
            public Optional<KeyStats> keysNear(Partner partner, List<Expression> key, List<Expression> filters) {
                return linked(
                        Kind.KEYS_NEAR,
                        key,
                        filters,
                        List.of(partner),
                        (source, q) -> near(q.links().get(0), q.filters())
                                .flatMap(rows -> reader().sample(q.subject(), q.filters())
                                        .flatMap(sample ->
                                                sample.keysAmong(rows, q.subject(), reader().unpruned(q.filters())))));
            }

            @SuppressWarnings("unchecked") // Each kind of question has one class of answer.
            private <T> Optional<T> linked(
                    Kind kind,
                    List<Expression> subject,
                    List<Expression> filters,
                    List<Partner> partners,
                    BiFunction<SourceProfile, Question, Optional<T>> ask) {
                List<Link> links = partners.stream().map(this::link).toList();
                boolean open = !closed && links.stream().allMatch(link -> sampled && !link.other().closed);
                return (Optional<T>) known.computeIfAbsent(
                        new Question(kind, sampled, renamed(scan, subject), renamed(scan, filters), links),
                        question -> open
                                ? budget.within(() -> ask.apply(sampled ? reader() : reader().metadata(), question))
                                        .flatMap(found -> found)
                                : Optional.empty());
            }

            private Link link(Partner partner) {
                Answers other = others.apply(partner.other());
                return new Link(
                        renamed(scan, partner.key()),
                        other,
                        other.renamed(partner.other(), partner.otherKey()),
                        other.renamed(partner.other(), partner.otherFilters()));
            }

            private <T> Optional<T> answer(
                    Kind kind,
                    List<Expression> subject,
                    List<Expression> filters,
                    BiFunction<SourceProfile, Question, Optional<T>> ask) {
                return linked(kind, subject, filters, List.of(), ask);
            }
        };
    }
}
