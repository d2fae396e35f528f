package dev.stepwise.core.planner.property;

import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Restriction;
import dev.stepwise.core.plan.Reuse;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.StepProperty;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.planner.estimate.SparkSizes;
import dev.stepwise.core.stats.SourceProfile;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** What is legal for the steps of one query. It rests on what holds of the sources for certain, and never on a sample. */
public final class PlanProperties {
    /** Keeps a plan from doubling with each rule that is applied above the last. */
    private static final int MOST_COPIED_STEPS = 30;

    private final SparkSizes spark;
    private final RowOrder order;
    private final Repeatability repeatability;
    private final Exposures exposures;
    private final StepProperty<Integer> copyCost = new StepProperty<>(this::stepsToCopy);

    public PlanProperties(SparkSizes spark) {
        Function<Scan, SourceProfile.Traits> sources = spark.estimator()::traits;
        this.spark = spark;
        this.order = new RowOrder(sources);
        this.repeatability = new Repeatability(sources);
        this.exposures = new Exposures(sources, spark);
    }

    /** The plan with a {@link Restriction} on the label of each step that needs one, and on no other. */
    public Step withRestrictions(Step plan) {
        Restrictions restrictions = new Restrictions(plan, order, exposures, spark);
        return Plans.rebuilt(
                plan, (original, step) -> step.withLabel(step.label().restricted(restrictions.of(original))));
    }

    public Demands demands(Step plan) {
        return new Demands(plan, exposures, spark);
    }

    /** Whether Spark will move no filter to where it spares an expression that can fail. */
    public boolean filtersAreSettled() {
        return spark.filtersAreSettled();
    }

    public Exposure exposure(Step step) {
        return exposures.of(step);
    }

    /** Those of these columns of a side that must not be computed before the join, so that the side must stream past a broadcast. */
    public Set<Slot> computedLate(Join join, Join.Side side, Set<Slot> columns) {
        return Columns.common(exposures.deferredPast(join, side), columns);
    }

    /** Whether the step's rows may come in an order that the query or a source asks for. */
    public boolean isOrdered(Step step) {
        return order.isOrdered(step);
    }

    /** Whether the step gives the very same rows each time, so that a task which is retried repeats them. */
    public boolean isRepeatable(Step step) {
        return repeatability.isRepeatable(step);
    }

    /** Whether a copy of the step may stand elsewhere: it is repeatable and small, and nothing in it relies on its place. */
    public boolean mayReadTwice(Step step) {
        return copyCost.of(step) <= MOST_COPIED_STEPS && isRepeatable(step);
    }

    private int stepsToCopy(Step step) {
        boolean tied = step.label()
                .restriction()
                .filter(restriction -> restriction != Restriction.RUNTIME_PRUNING)
                .isPresent();
        int below = step instanceof Reuse reuse && reuse.isMaterialized()
                ? 0
                : step.children().stream().mapToInt(copyCost::of).sum();
        return tied ? MOST_COPIED_STEPS + 1 : Math.min(MOST_COPIED_STEPS, below) + 1;
    }

    /** Whether equal values of these expressions are identical. That is not so of 0.0 and -0.0, nor under a collation. */
    public boolean isExact(Collection<Expression> values, Step over) {
        return repeatability.isExact(values, over);
    }

    /** Whether rows may be told apart by a hash of this key, anywhere below the step. */
    public boolean canHash(List<Expression> key, Step over) {
        return !key.isEmpty()
                && isExact(key, over)
                && key.stream().allMatch(part -> Operator.AmongKeys.canHash(part.type()) && part.isMovable());
    }

    /** Whether Spark would infer something that can fail from the condition of a join that stands where this demand does. */
    public boolean infersFailure(Join join, Demand demand) {
        Set<Slot> equated = Expressions.slots(join.keyPairs().stream()
                .map(Join.KeyPair::conjunct)
                .filter(Expression::isMovable)
                .toList());
        return Restrictions.copiesFailure(join, demand, exposures)
                || Columns.overlap(equated, Columns.readByFailing(Expressions.conjuncts(join.condition())));
    }

    /** How many expressions that can fail are computed to give these columns of the step. */
    public long failingWork(Step step, Set<Slot> columns) {
        RequiredColumns required = RequiredColumns.of(step, columns);
        return Plans.steps(step).stream()
                .flatMap(below -> RequiredColumns.live(below, required.from(below)).stream())
                .filter(Expression::canFail)
                .count();
    }
}
