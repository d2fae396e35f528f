package dev.stepwise.core.history;

import com.google.common.collect.Sets;
import dev.stepwise.core.decision.Evidence;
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
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/** What the samples of one query have said, in this run or an earlier one. Only what is not known yet is sampled. */
final class RememberedSamples {
    private final Fingerprints fingerprints;
    private final HistoryEntry earlier;
    private final Map<String, HistoryEntry.Estimate> estimates;
    private final Map<String, HistoryEntry.KeyShares> keys;
    private final MatchedColumns matched;
    private final Set<String> unanswered = ConcurrentHashMap.newKeySet();

    RememberedSamples(Fingerprints fingerprints, HistoryEntry earlier, MatchedColumns matched) {
        this.matched = matched;
        this.fingerprints = fingerprints;
        this.earlier = earlier;
        this.estimates = new ConcurrentHashMap<>(earlier.estimates());
        this.keys = new ConcurrentHashMap<>(earlier.keys());
    }

    /** {@code exhaustive} says that no question went unanswered for lack of time, or because sampling is off. */
    HistoryEntry with(
            Map<String, Double> volumes, Map<String, Double> rows, Map<String, Double> skew, boolean exhaustive) {
        return new HistoryEntry(
                true,
                volumes,
                rows,
                skew,
                estimates,
                keys,
                exhaustive ? Sets.union(unanswered, earlier.unanswered()) : earlier.unanswered());
    }

    /** Bounds are never remembered: they come from this run's metadata, or there are none. */
    SourceProfile before(Scan scan, SourceProfile source) {
        // A probe that could not even count the rows has nothing to say to a new question about them either.
        boolean probeSaysNothing = Optional.ofNullable(
                        earlier.estimates().get(fingerprints.of("rows", scan, List.of(), List.of())))
                .filter(HistoryEntry.Estimate::guessed)
                .isPresent();
        SourceProfile rest = probeSaysNothing ? SourceProfile.UNKNOWN : source;
        return new SourceProfile() {
            @Override
            public Traits traits() {
                return source.traits();
            }

            @Override
            public Optional<Count> rows(List<Expression> filters) {
                return source.volume(filters)
                        .flatMap(volume -> volume.evidence() != Evidence.GUESS
                                ? Optional.of(volume)
                                : estimate(
                                        "rows",
                                        List.of(),
                                        List.of(),
                                        () -> source.rows(filters)
                                                .map(rows -> stored(rows.expected(), rows.high(), rows.evidence())),
                                        (known, evidence) ->
                                                new Count(known.expected(), known.high(), volume.atMost(), evidence)));
            }

            @Override
            public Optional<Selectivity> selectivity(List<Expression> filters) {
                return estimate(
                        "selectivity",
                        List.of(),
                        filters,
                        () -> rest.selectivity(filters)
                                .map(kept -> stored(kept.expected(), kept.high(), kept.evidence())),
                        (known, evidence) -> known.expected() == 1 && !known.guessed()
                                ? Selectivity.ALL
                                : new Selectivity(known.expected(), known.high(), evidence));
            }

            @Override
            public Optional<Width> width(Slot column, List<Expression> filters) {
                String question = fingerprints.of("width", scan, List.of(column.ref()), List.of());
                if (estimates.containsKey(question) || earlier.unanswered().contains(question)) {
                    return Optional.ofNullable(estimates.get(question))
                            .map(known -> new Width(known.expected(), Count.UNBOUNDED));
                }
                Optional<Width> width = source.width(column, filters);
                if (width.isEmpty()) {
                    unanswered.add(question);
                } else if (width.get().totalAtMost() == Count.UNBOUNDED) {
                    estimates.put(
                            question, stored(width.get().average(), width.get().average(), Evidence.SAMPLE));
                }
                return width;
            }

            @Override
            public Optional<KeyStats> keys(List<Expression> key, List<Expression> filters) {
                return keys(
                        fingerprints.of("keys", scan, key, filters),
                        matched.include(scan, key),
                        () -> rest.keys(key, filters));
            }

            @Override
            public Optional<KeyStats> keysNear(Partner partner, List<Expression> key, List<Expression> filters) {
                return keys(
                        fingerprints.of("keys near " + name(partner), scan, key, filters),
                        false,
                        () -> rest.keysNear(partner, key, filters));
            }

            private Optional<KeyStats> keys(
                    String question, boolean mayBePickedOut, Supplier<Optional<KeyStats>> sample) {
                Optional<HistoryEntry.KeyShares> known =
                        Optional.ofNullable(earlier.keys().get(question));
                // Which values are the frequent ones is not remembered, and a join or a window may need to pick them
                // out.
                boolean asks = known.map(shares -> !shares.shares().isEmpty() && mayBePickedOut)
                        .orElse(!earlier.unanswered().contains(question));
                Optional<KeyStats> sampled = asks ? sample.get() : Optional.empty();
                if (sampled.isPresent()) {
                    keys.put(question, HistoryEntry.KeyShares.of(sampled.get()));
                } else if (known.isEmpty()) {
                    unanswered.add(question);
                }
                return sampled.or(() -> known.map(HistoryEntry.KeyShares::anonymous));
            }

            @Override
            public Optional<Double> changes(List<Expression> key, List<Expression> filters) {
                return estimate(
                        "changes",
                        key,
                        filters,
                        () -> rest.changes(key, filters).map(share -> stored(share, share, Evidence.SAMPLE)),
                        (known, evidence) -> known.expected());
            }

            @Override
            public Optional<Positions> positions(List<Expression> values, List<Expression> filters) {
                return rest.positions(values, filters);
            }

            @Override
            public Optional<Double> listLength(Slot column) {
                return source.listLength(column);
            }

            @Override
            public Optional<StoredFiles> storedFiles(List<Expression> filters) {
                return source.storedFiles(filters);
            }

            @Override
            public Optional<Integer> files() {
                return source.files();
            }

            @Override
            public Optional<Matches> matches(Partner partner, List<Partner> before, List<Expression> filters) {
                Supplier<Optional<Matches>> sample = () -> rest.matches(partner, before, filters);
                return estimate(
                                "matches " + name(partner)
                                        + before.stream()
                                                .map(this::name)
                                                .sorted()
                                                .toList(),
                                List.of(),
                                filters,
                                () -> sample.get()
                                        .map(Matches::share)
                                        .map(share -> stored(share.expected(), share.high(), share.evidence())),
                                (known, evidence) -> new Selectivity(known.expected(), known.high(), evidence))
                        .flatMap(share -> estimate(
                                "partners " + name(partner),
                                List.of(),
                                filters,
                                () -> sample.get().map(found -> stored(found.each(), found.each(), Evidence.SAMPLE)),
                                (known, evidence) -> new Matches(share, known.expected())));
            }

            private String name(Partner partner) {
                return fingerprints.of("key", scan, partner.key(), List.of())
                        + fingerprints.of("partner", partner.other(), partner.otherKey(), partner.otherFilters());
            }

            private <T> Optional<T> estimate(
                    String kind,
                    List<Expression> subject,
                    List<Expression> filters,
                    Supplier<Optional<HistoryEntry.Estimate>> sample,
                    BiFunction<HistoryEntry.Estimate, Evidence, T> restore) {
                String question = fingerprints.of(kind, scan, subject, filters);
                Evidence evidence = earlier.estimates().containsKey(question) ? Evidence.HISTORY : Evidence.SAMPLE;
                return answer(question, sample)
                        .map(known -> restore.apply(known, known.guessed() ? Evidence.GUESS : evidence));
            }
        };
    }

    private static HistoryEntry.Estimate stored(double expected, double high, Evidence evidence) {
        return new HistoryEntry.Estimate(expected, high, evidence == Evidence.GUESS);
    }

    private Optional<HistoryEntry.Estimate> answer(String question, Supplier<Optional<HistoryEntry.Estimate>> sample) {
        if (!estimates.containsKey(question) && !earlier.unanswered().contains(question)) {
            sample.get().ifPresentOrElse(answer -> estimates.put(question, answer), () -> unanswered.add(question));
        }
        return Optional.ofNullable(estimates.get(question));
    }
}
