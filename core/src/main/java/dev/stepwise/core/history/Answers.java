package dev.stepwise.core.history;

import com.google.common.collect.Sets;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.stats.Count;
import dev.stepwise.core.stats.KeyStats;
import dev.stepwise.core.stats.Selectivity;
import dev.stepwise.core.stats.SourceProfile;
import dev.stepwise.core.stats.Width;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/** What the samples of one query have said, in this run or an earlier one. Only what is not known yet is sampled. */
final class Answers {
    private final Fingerprints fingerprints;
    private final Memo earlier;
    private final Map<String, Memo.Estimate> estimates;
    private final Map<String, KeyStats> keys;
    private final Set<String> unanswered = ConcurrentHashMap.newKeySet();

    Answers(Fingerprints fingerprints, Memo earlier) {
        this.fingerprints = fingerprints;
        this.earlier = earlier;
        this.estimates = new ConcurrentHashMap<>(earlier.estimates());
        this.keys = new ConcurrentHashMap<>(earlier.keys());
    }

    /** {@code exhaustive} says that no question went unanswered for lack of time, or because sampling is off. */
    Memo with(Map<String, Double> volumes, Map<String, Double> rows, Map<String, Double> skew, boolean exhaustive) {
        return new Memo(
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
                .filter(Memo.Estimate::guessed)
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
                        .flatMap(volume -> volume.evidence() != Count.Evidence.GUESS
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
                            question, stored(width.get().average(), width.get().average(), Count.Evidence.SAMPLE));
                }
                return width;
            }

            @Override
            public Optional<KeyStats> keys(List<Expression> key, List<Expression> filters) {
                return answer(keys, fingerprints.of("keys", scan, key, filters), () -> rest.keys(key, filters));
            }

            @Override
            public Optional<Double> changes(List<Expression> key, List<Expression> filters) {
                return estimate(
                        "changes",
                        key,
                        filters,
                        () -> rest.changes(key, filters).map(share -> stored(share, share, Count.Evidence.SAMPLE)),
                        (known, evidence) -> known.expected());
            }

            private <T> Optional<T> estimate(
                    String kind,
                    List<Expression> subject,
                    List<Expression> filters,
                    Supplier<Optional<Memo.Estimate>> sample,
                    BiFunction<Memo.Estimate, Count.Evidence, T> restore) {
                String question = fingerprints.of(kind, scan, subject, filters);
                Count.Evidence evidence =
                        earlier.estimates().containsKey(question) ? Count.Evidence.HISTORY : Count.Evidence.SAMPLE;
                return answer(estimates, question, sample)
                        .map(known -> restore.apply(known, known.guessed() ? Count.Evidence.GUESS : evidence));
            }
        };
    }

    private static Memo.Estimate stored(double expected, double high, Count.Evidence evidence) {
        return new Memo.Estimate(expected, high, evidence == Count.Evidence.GUESS);
    }

    private <T> Optional<T> answer(Map<String, T> known, String question, Supplier<Optional<T>> sample) {
        if (!known.containsKey(question) && !earlier.unanswered().contains(question)) {
            sample.get().ifPresentOrElse(answer -> known.put(question, answer), () -> unanswered.add(question));
        }
        return Optional.ofNullable(known.get(question));
    }
}
