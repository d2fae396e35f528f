package dev.stepwise.core.planner.decide;

import static java.util.stream.Collectors.toSet;

import dev.stepwise.core.decision.JoinStrategy;
import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.BloomSemiJoin;
import dev.stepwise.core.plan.Boundary;
import dev.stepwise.core.plan.Explode;
import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Limit;
import dev.stepwise.core.plan.Materialize;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Restriction;
import dev.stepwise.core.plan.Reuse;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Setting;
import dev.stepwise.core.plan.Sorting;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.Transform;
import dev.stepwise.core.plan.Union;
import dev.stepwise.core.plan.Windowing;
import dev.stepwise.core.plan.expr.Aggregation;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What each step needs, taken by itself. Empty for one that neither shuffles nor joins. Steps must be visited inputs first. */
final class OwnDecisions implements Step.Visitor<Optional<Decision>> {
    private final Sizes sizes;
    private final JoinStrategies strategies;
    private final Set<Step> limited;
    private final StreamedRows streamed;
    private final CostlyWork work;

    OwnDecisions(List<Step> steps, Sizes sizes, CostlyWork work) {
        this.work = work;
        this.sizes = sizes;
        this.strategies = new JoinStrategies(sizes);
        this.streamed = StreamedRows.in(steps, sizes);
        this.limited = steps.stream()
                .filter(Limit.class::isInstance)
                .map(limit -> Plans.belowProjections(limit.inputs().get(0)))
                .collect(toSet());
    }

    @Override
    public Optional<Decision> join(Join step) {
        Decision chosen = strategies.decide(step);
        Decision strategy = chosen.and(streamed.of(step, chosen));
        if (step.keyPairs().isEmpty() || strategy.settings().isFinalBroadcast() || keepsSparksTasks(step)) {
            return Optional.of(strategy);
        }
        Decision shuffle = ShuffleSizes.decide(
                step,
                sizes,
                strategy.settings()
                        .strategy()
                        .filter(JoinStrategy::isHash)
                        .map(hash -> step.input(Join.Side.builtBy(hash))));
        return Optional.of(strategy.and(
                strategy.broadcasts()
                        ? new Decision(shuffle.settings().only(Setting.PARTITIONS::equals), List.of())
                        : forWork(step, shuffle)));
    }

    @Override
    public Optional<Decision> aggregate(Aggregate step) {
        boolean shuffles = !step.keys().isEmpty()
                || Output.values(step.calls()).stream().anyMatch(call -> call.is(Aggregation.COUNT_DISTINCT));
        return shuffles
                ? shuffle(step)
                        .map(decision -> keepsSparksTasks(step)
                                ? decision
                                : decision.and(PartialAggregation.decide(step, sizes)))
                : Optional.empty();
    }

    @Override
    public Optional<Decision> window(Windowing step) {
        return step.partition().isEmpty() ? Optional.empty() : shuffle(step);
    }

    /** Under a limit, Spark keeps each task's first rows instead of shuffling. */
    @Override
    public Optional<Decision> sort(Sorting step) {
        return limited.contains(step) ? Optional.empty() : shuffle(step);
    }

    @Override
    public Optional<Decision> materialize(Materialize step) {
        return shuffle(step);
    }

    @Override
    public Optional<Decision> scan(Scan step) {
        return Optional.empty();
    }

    @Override
    public Optional<Decision> reuse(Reuse step) {
        return Optional.empty();
    }

    @Override
    public Optional<Decision> filter(Filter step) {
        return Optional.empty();
    }

    @Override
    public Optional<Decision> project(Project step) {
        return work.before(step);
    }

    @Override
    public Optional<Decision> bloomSemiJoin(BloomSemiJoin step) {
        return Optional.empty();
    }

    @Override
    public Optional<Decision> limit(Limit step) {
        return Optional.empty();
    }

    @Override
    public Optional<Decision> union(Union step) {
        return Optional.empty();
    }

    @Override
    public Optional<Decision> explode(Explode step) {
        return Optional.of(streamed.of(step))
                .filter(decision -> !decision.settings().isEmpty());
    }

    @Override
    public Optional<Decision> boundary(Boundary step) {
        return Optional.empty();
    }

    @Override
    public Optional<Decision> transform(Transform step) {
        return Optional.empty();
    }

    private Optional<Decision> shuffle(Step step) {
        return Optional.of(
                keepsSparksTasks(step)
                        ? Decision.NONE
                        : forWork(step, ShuffleSizes.decide(step, sizes, Optional.empty())));
    }

    private Decision forWork(Step step, Decision shuffle) {
        return shuffle.and(work.afterShuffle(step, shuffle.settings()));
    }

    /** Whether the planner must leave it to Spark which task gets which of the step's rows. */
    static boolean keepsSparksTasks(Step step) {
        return step.label().isRestrictedBy(Restriction.SHUFFLED_POSITION)
                || (step instanceof Sorting && step.label().isRestrictedBy(Restriction.ROW_POSITION));
    }
}
