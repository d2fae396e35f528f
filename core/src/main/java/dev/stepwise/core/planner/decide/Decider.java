package dev.stepwise.core.planner.decide;

import static java.util.stream.Collectors.joining;

import dev.stepwise.core.decision.JoinStrategy;
import dev.stepwise.core.decision.Reason;
import dev.stepwise.core.decision.Rewrite;
import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Label;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Setting;
import dev.stepwise.core.plan.Settings;
import dev.stepwise.core.plan.Sorting;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.Windowing;
import dev.stepwise.core.planner.cluster.Environment;
import dev.stepwise.core.planner.cluster.FileWrite;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Decides every step of a plan. The user's tuning comes first, then the planner's, then the session's options. */
public final class Decider {
    private final Step plan;
    private final Sizes sizes;
    private final Map<Step, Decision> decided = new HashMap<>();
    private final Map<Step, String> refusals = new LinkedHashMap<>();

    private Decider(Step plan, Sizes sizes) {
        this.plan = plan;
        this.sizes = sizes;
    }

    /** {@code written} is the plan before any rewrite. */
    public static Decisions decide(Step written, Step plan, Sizes sizes) {
        Decider decider = new Decider(plan, sizes);
        Optional<Decision> write = decider.decide(written);
        return new Decisions(Map.copyOf(decider.decided), Collections.unmodifiableMap(decider.refusals), write);
    }

    /** Gives the decision of the write, if there is one. */
    private Optional<Decision> decide(Step written) {
        List<Step> steps = Plans.steps(plan);
        Optional<FileWrite> files = sizes.environment().write();
        if (OneTask.suits(steps, sizes)) {
            steps.forEach(step -> OneTask.decide(step).ifPresent(decision -> decided.put(step, decision)));
            return files.map(
                    any -> Decision.of(Settings.NONE, Reason.Kind.PARTITIONING, "the query's one task writes"));
        }
        CostlyWork work = new CostlyWork(steps, sizes);
        OwnDecisions own = new OwnDecisions(steps, sizes, work);
        steps.forEach(step -> step.accept(own).ifPresent(decision -> decided.put(step, decision)));
        SharedShuffles beforeSplits = shared();
        steps.stream().filter(Join.class::isInstance).forEach(join -> handleSkew((Join) join, beforeSplits));
        shared().groups().forEach(this::unify);
        steps.stream().filter(Sorting.class::isInstance).forEach(sort -> sortInPlace(sort, beforeSplits));
        if (files.isPresent()) {
            Plans.scans(plan)
                    .forEach(scan -> ScanSplits.even(scan, steps, sizes).ifPresent(splits -> add(scan, splits)));
        }
        Optional<Decision> write =
                files.map(any -> new WriteTasks(written, plan, sizes, work, decided, shared()).decide());
        RestrictingColumns columns = new RestrictingColumns(steps, sizes);
        steps.forEach(step -> sayWhatRestricts(step, columns));
        steps.forEach(this::sayWhatIsOverruled);
        steps.forEach(this::applyTuning);
        if (!sizes.environment().adaptive()) {
            steps.forEach(this::sayWhatIsLost);
        }
        return write;
    }

    private void sayWhatIsOverruled(Step step) {
        Environment environment = sizes.environment();
        Settings own = decision(step).settings();
        String options = own.keys().stream()
                .filter(setting -> setting.equals(Setting.JOIN)
                        ? own.strategy().filter(JoinStrategy::isBroadcast).isPresent() && own.isConditional()
                        : environment.adaptive() && !decision(step).broadcasts())
                .flatMap(setting -> Stream.ofNullable(environment.optionsOfJob().get(setting))
                        .filter(option -> !option.endsWith("=" + own.text(setting))))
                .collect(joining(" and "));
        if (!options.isEmpty()) {
            add(step, Decision.of(Settings.NONE, Reason.Kind.OVERRULED, "this overrules the job's " + options));
        }
    }

    /** A sort is never rewritten, and the other steps that are decided might have been. */
    private void sayWhatRestricts(Step step, RestrictingColumns columns) {
        step.label()
                .restriction()
                .filter(restriction -> decided.containsKey(step)
                        && !(step instanceof Scan || step instanceof Project)
                        && !step.label().isRewrittenBy(Rewrite.Kind.RANGES_IN_BINS)
                        && (!(step instanceof Sorting) || OwnDecisions.keepsSparksTasks(step)))
                .ifPresent(restriction -> add(
                        step,
                        Decision.of(
                                Settings.NONE,
                                Reason.Kind.HOLD,
                                "it is not rewritten, since " + restriction + columns.of(step, restriction))));
    }

    private void sayWhatIsLost(Step step) {
        Settings lost = decision(step)
                .settings()
                .without(
                        Setting.JOIN,
                        Setting.RESERVE,
                        Setting.UNLESS_SPARK_BROADCASTS,
                        Setting.SPLITS,
                        Setting.IN_ONE_TASK,
                        Setting.REPARTITION);
        if (!lost.isEmpty()) {
            add(
                    step,
                    Decision.of(
                            Settings.NONE,
                            Reason.Kind.NOT_APPLIED,
                            "not applied without AQE and the extension: "
                                    + lost.keys().stream()
                                            .map(Setting::toString)
                                            .collect(joining(", "))));
        }
    }

    /** Few groups need no second shuffle to be sorted, unless a join would be drawn into that one task as well. */
    private void sortInPlace(Step sort, SharedShuffles shared) {
        Step below = Plans.belowProjections(sort.inputs().get(0));
        if (decision(sort).settings().is(Setting.PARTITIONS, 1)
                && below instanceof Aggregate
                && decided.containsKey(below)
                && !shared.reuses(below)
                && !decision(below).settings().has(Setting.ADVISORY_SIZE)
                && sort.label().tuning().isEmpty()
                && below.label().tuning().isEmpty()) {
            add(sort, new Decision(Settings.NONE.with(Setting.IN_ONE_TASK, true), List.of()));
        }
    }

    private SharedShuffles shared() {
        return new SharedShuffles(
                Plans.steps(plan),
                join -> decision(join).settings().overriddenBy(join.label().tuning()),
                scan -> sizes.estimator().traits(scan).buckets());
    }

    private Decision decision(Step step) {
        return decided.getOrDefault(step, Decision.NONE);
    }

    private void add(Step step, Decision more) {
        decided.put(step, decision(step).and(more));
    }

    private void handleSkew(Join join, SharedShuffles shared) {
        Decision decision = decision(join);
        if (join.spread().isPresent()) {
            int partitions = Math.max(
                    2 * join.spread().get().ways(),
                    decision.settings().get(Setting.PARTITIONS).orElse(0));
            add(
                    join,
                    Decision.of(
                            Settings.NONE.with(Setting.PARTITIONS, partitions).with(Setting.COALESCE, false),
                            Reason.Kind.SKEW,
                            "partitions that are small going in are large coming out, so none is merged"));
            return;
        }
        // AQE splits only a join that shuffles both of its sides itself.
        if (decision.broadcasts()
                || OwnDecisions.keepsSparksTasks(join)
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
                            Reason.Kind.SKEW,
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
                        settings -> settings.get(Setting.PARTITIONS).orElse(0)))
                .orElseThrow();
        for (Step step : group) {
            common = overridden(common, step.label().tuning().only(Setting::isOfShuffle));
        }
        for (Step step : group) {
            Decision own = decision(step);
            String others = group.stream()
                    .map(Step::label)
                    .filter(other -> !other.id().equals(step.label().id()))
                    .map(Label::name)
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
                                    others.isEmpty()
                                            ? List.of()
                                            : List.of(Reason.Kind.SHARED_SHUFFLE.because(
                                                    "it shares its shuffle with '" + others + "'")))));
        }
    }

    private void applyTuning(Step step) {
        Settings tuning = step.label().tuning().without(Setting.REWRITES);
        if (tuning.isEmpty()) {
            return;
        }
        Settings options = tuning.without(Setting.JOIN);
        if (!decided.containsKey(step)) {
            refusals.put(
                    step,
                    notApplied(
                            step,
                            tuning,
                            step instanceof Windowing
                                    ? "it has no key, so one task runs it. Remove the tuning to let the planner spread it."
                                    : "it does not shuffle. Tune the join, aggregate, window or sort instead."));
            return;
        }
        if (decision(step).settings().isFinalBroadcast() && !options.isEmpty()) {
            refusals.put(
                    step,
                    notApplied(
                            step,
                            options,
                            "it is broadcast and so does not shuffle. Add sortMerge() or shuffledHash() to make it."));
        } else if (!sizes.environment().adaptive() && !options.isEmpty()) {
            refusals.put(
                    step,
                    notApplied(
                            step,
                            options,
                            "per-step options need spark.sql.adaptive.enabled and the Stepwise extension."));
        }
        decided.put(
                step,
                new Decision(
                        overridden(decision(step).settings(), tuning),
                        Plans.concat(
                                List.of(Reason.Kind.USER_TUNING.because("tuned by the user: " + tuning)),
                                decision(step).reasons())));
    }

    /** Spark ignores {@code parallelismFirst} once a minimum is set, so the user's choice of it drops the planner's. */
    private static Settings overridden(Settings planned, Settings tuning) {
        boolean ownMerging = tuning.has(Setting.PARALLELISM_FIRST) || tuning.has(Setting.ADVISORY_SIZE);
        return (ownMerging ? planned.without(Setting.MIN_PARTITIONS) : planned).overriddenBy(tuning);
    }

    private static String notApplied(Step step, Settings tuning, String why) {
        return "The tuning of " + step.label() + " is not applied (" + tuning + "): " + why;
    }
}
