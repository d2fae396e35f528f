package dev.stepwise.core.planner.decide;

import static java.util.stream.Collectors.joining;

import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.JoinStrategy;
import dev.stepwise.core.plan.Label;
import dev.stepwise.core.plan.Limit;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Setting;
import dev.stepwise.core.plan.Settings;
import dev.stepwise.core.plan.Shared;
import dev.stepwise.core.plan.Sorting;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.Windowing;
import dev.stepwise.core.plan.expr.Aggregation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The decision of every step of a plan. The user's tuning comes first, then the planner's, then the session's options. */
public final class Decisions {
    /** How the reason of a step begins that has no shuffle to itself. */
    public static final String SHARES_SHUFFLE = "it shares its shuffle with";

    private final Step plan;
    private final Sizes sizes;
    private final IdentityHashMap<Step, Decision> decided = new IdentityHashMap<>();
    private final List<String> warnings = new ArrayList<>();

    private Decisions(Step plan, Sizes sizes) {
        this.plan = plan;
        this.sizes = sizes;
    }

    public static Decisions of(Step plan, Sizes sizes) {
        Decisions decisions = new Decisions(plan, sizes);
        decisions.decide();
        return decisions;
    }

    /** Explicit tunings that conflict, judged on the query as written so that the answer does not vary with the data. */
    public static List<String> conflicts(Step plan) {
        List<String> conflicts = new ArrayList<>();
        for (List<Step> group : SharedShuffles.in(plan, step -> step.label().tuning(), scan -> List.of())
                .groups()) {
            Map<Setting, Label> setBy = new EnumMap<>(Setting.class);
            group.stream()
                    .map(Step::label)
                    .forEach(label -> label.tuning()
                            .only(Setting::isOfShuffle)
                            .values()
                            .forEach((setting, value) -> {
                                Label earlier = setBy.computeIfAbsent(setting, s -> label);
                                if (!earlier.tuning().is(setting, value)) {
                                    conflicts.add(earlier + " and " + label + " share one shuffle but set "
                                            + earlier.tuning().only(setting::equals) + " and " + setting.show(value)
                                            + "; tune one of them");
                                }
                            }));
        }
        return conflicts;
    }

    /** Empty for a step that neither shuffles nor joins. */
    public Optional<Decision> of(Step step) {
        return Optional.ofNullable(decided.get(step));
    }

    /** Tunings that cannot be applied, each with its remedy. */
    public List<String> warnings() {
        return List.copyOf(warnings);
    }

    private void decide() {
        List<Step> steps = Plans.steps(plan);
        if (OneTask.suits(steps, sizes)) {
            steps.forEach(step -> OneTask.decide(step).ifPresent(decision -> decided.put(step, decision)));
            return;
        }
        JoinStrategies strategies = new JoinStrategies(sizes);
        Set<Step> limitedSorts = Collections.newSetFromMap(new IdentityHashMap<>());
        steps.stream()
                .filter(Limit.class::isInstance)
                .forEach(limit ->
                        limitedSorts.add(Plans.belowProjections(limit.inputs().get(0))));
        for (Step step : steps) {
            if (step instanceof Join join) {
                Decision strategy = strategies.decide(join);
                boolean neverShuffles =
                        join.keyPairs().isEmpty() || strategy.settings().isFinalBroadcast();
                Decision shuffle = neverShuffles
                        ? Decision.NONE
                        : ShuffleSizes.decide(
                                join,
                                sizes,
                                strategy.settings()
                                        .strategy()
                                        .filter(JoinStrategy::isHash)
                                        .map(hash -> join.input(hash.side())));
                decided.put(
                        step,
                        strategy.and(
                                strategy.broadcasts()
                                        ? new Decision(shuffle.settings().only(Setting.PARTITIONS::equals), List.of())
                                        : shuffle));
            } else if (shuffles(step) && !(step instanceof Sorting && limitedSorts.contains(step))) {
                decided.put(step, ShuffleSizes.decide(step, sizes, Optional.empty()));
                if (step instanceof Aggregate aggregate) {
                    add(step, PartialAggregation.decide(aggregate, sizes));
                }
            }
        }
        SharedShuffles beforeSplits = shared();
        steps.stream().filter(Join.class::isInstance).forEach(join -> handleSkew((Join) join, beforeSplits));
        shared().groups().forEach(this::unify);
        steps.stream().filter(Sorting.class::isInstance).forEach(sort -> sortInPlace(sort, beforeSplits));
        steps.forEach(this::applyTuning);
        if (!sizes.environment().adaptive()) {
            steps.forEach(this::sayWhatIsLost);
        }
    }

    private void sayWhatIsLost(Step step) {
        Settings lost =
                decision(step).settings().only(setting -> setting != Setting.JOIN && setting != Setting.IN_ONE_TASK);
        if (!lost.isEmpty()) {
            add(
                    step,
                    Decision.of(
                            Settings.NONE,
                            "not applied without AQE and the extension: "
                                    + lost.values().keySet().stream()
                                            .map(Setting::toString)
                                            .collect(joining(", "))));
        }
    }

    /** Few groups need no second shuffle to be sorted, unless a join would be drawn into that one task as well. */
    private void sortInPlace(Step sort, SharedShuffles shared) {
        Step below = Plans.belowProjections(sort.inputs().get(0));
        if (decision(sort).settings().is(Setting.PARTITIONS, 1)
                && below instanceof Aggregate
                && shuffles(below)
                && !shared.reuses(below)
                && decision(below).settings().number(Setting.ADVISORY_SIZE).isEmpty()
                && sort.label().tuning().isEmpty()
                && below.label().tuning().isEmpty()) {
            add(sort, new Decision(Settings.NONE.with(Setting.IN_ONE_TASK, true), List.of()));
        }
    }

    private static boolean shuffles(Step step) {
        if (step instanceof Aggregate aggregate) {
            return !aggregate.keys().isEmpty()
                    || Output.values(aggregate.calls()).stream().anyMatch(call -> call.is(Aggregation.COUNT_DISTINCT));
        }
        return step instanceof Sorting
                || step instanceof Shared
                || (step instanceof Windowing window && !window.partition().isEmpty());
    }

    private SharedShuffles shared() {
        return SharedShuffles.in(
                plan,
                step -> decision(step).settings().overriddenBy(step.label().tuning()),
                scan -> sizes.estimator().source(scan).traits().buckets());
    }

    private Decision decision(Step step) {
        return of(step).orElse(Decision.NONE);
    }

    private void add(Step step, Decision more) {
        decided.put(step, decision(step).and(more));
    }

    private void handleSkew(Join join, SharedShuffles shared) {
        Decision decision = decision(join);
        if (join.spread().isPresent()) {
            int partitions = (int) Math.max(
                    2L * join.spread().get().ways(),
                    decision.settings().number(Setting.PARTITIONS).orElse(0));
            add(
                    join,
                    Decision.of(
                            Settings.NONE.with(Setting.PARTITIONS, partitions).with(Setting.COALESCE, false),
                            "partitions that are small going in are large coming out, so none is merged"));
            return;
        }
        // AQE splits only a join that shuffles both of its sides itself.
        if (decision.broadcasts()
                || join.keyPairs().isEmpty()
                || shared.reuses(join)
                || !sizes.environment().adaptive()) {
            return;
        }
        Decision skew = SkewHandling.decide(join, decision.settings(), sizes);
        add(join, skew);
        boolean split = skew.settings().is(Setting.SKEW, true);
        if (split && shared.isReused(join) && !join.label().tuning().has(Setting.FORCE_SPLIT)) {
            add(
                    join,
                    Decision.of(
                            Settings.NONE.with(Setting.FORCE_SPLIT, true),
                            "the split is forced, although the next step must then shuffle again"));
        }
        if (decision.settings().is(Setting.JOIN, JoinStrategy.ADAPTIVE)) {
            // Should AQE broadcast after all, reading by map task avoids a hot partition but gives up the partitioning.
            add(
                    join,
                    new Decision(Settings.NONE.with(Setting.LOCAL_READER, split || !shared.isReused(join)), List.of()));
        }
    }

    /** The group takes the settings of its largest step, and whatever the user set on any of them. */
    private void unify(List<Step> group) {
        Settings common = group.stream()
                .map(step -> decision(step).settings().only(Setting::isOfShuffle))
                .max(Comparator.comparingLong(
                        settings -> settings.number(Setting.PARTITIONS).orElse(0)))
                .orElseThrow();
        for (Step step : group) {
            common = overridden(common, step.label().tuning().only(Setting::isOfShuffle));
        }
        for (Step step : group) {
            Decision own = decision(step);
            String others = group.stream()
                    .map(other -> other.label().name())
                    .filter(name -> !name.equals(step.label().name()))
                    .distinct()
                    .collect(joining("', '"));
            decided.put(
                    step,
                    new Decision(
                            own.settings()
                                    .only(setting -> !setting.isOfShuffle())
                                    .overriddenBy(common),
                            Plans.concat(
                                    own.reasons(),
                                    others.isEmpty() ? List.of() : List.of(SHARES_SHUFFLE + " '" + others + "'"))));
        }
    }

    private void applyTuning(Step step) {
        Settings tuning = step.label().tuning().only(setting -> setting != Setting.REWRITES);
        if (tuning.isEmpty()) {
            return;
        }
        Settings options = tuning.only(setting -> setting != Setting.JOIN);
        if (of(step).isEmpty()) {
            warnings.add(
                    notApplied(step, tuning, "it does not shuffle. Tune the join, aggregate, window or sort instead."));
            return;
        }
        if (decision(step).settings().isFinalBroadcast() && !options.isEmpty()) {
            warnings.add(notApplied(
                    step,
                    options,
                    "it is broadcast and so does not shuffle. Add sortMerge() or shuffledHash() to make it."));
        } else if (!sizes.environment().adaptive() && !options.isEmpty()) {
            warnings.add(notApplied(
                    step, options, "per-step options need spark.sql.adaptive.enabled and the Stepwise extension."));
        }
        decided.put(
                step,
                new Decision(
                        overridden(decision(step).settings(), tuning),
                        Plans.concat(
                                List.of("tuned by the user: " + tuning),
                                decision(step).reasons())));
    }

    /** Spark ignores {@code parallelismFirst} once a minimum is set, so the user's choice of it drops the planner's. */
    private static Settings overridden(Settings planned, Settings tuning) {
        boolean ownMerging = tuning.has(Setting.PARALLELISM_FIRST) || tuning.has(Setting.ADVISORY_SIZE);
        return planned.only(setting -> setting != Setting.MIN_PARTITIONS || !ownMerging)
                .overriddenBy(tuning);
    }

    private static String notApplied(Step step, Settings tuning, String why) {
        return "The tuning of " + step.label() + " is not applied (" + tuning + "): " + why;
    }
}
