package dev.stepwise.core.planner.cost;

import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.BloomSemiJoin;
import dev.stepwise.core.plan.Boundary;
import dev.stepwise.core.plan.Explode;
import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Limit;
import dev.stepwise.core.plan.Materialize;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Reuse;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Sorting;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.Transform;
import dev.stepwise.core.plan.UnaryStep;
import dev.stepwise.core.plan.Union;
import dev.stepwise.core.plan.Windowing;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.planner.cluster.Prices;
import dev.stepwise.core.planner.property.RequiredColumns;
import java.util.Set;

/** The time that one step takes without its inputs: its work, stretched where one task holds up the other cores. */
record StepCosts(Operations operations, JoinMethods methods, Set<Slot> needed) implements Step.Visitor<Double> {
    /** For work that is the same in every alternative, and so decides nothing. */
    private static final double NO_RULE_CHANGES = 0;

    /** Delta finds a scan's files by 50 tasks, whatever the engine. */
    private static final double LISTING_JOB = 800e6;

    @Override
    public Double scan(Scan step) {
        Prices prices = operations.prices();
        double text = needed.stream()
                .mapToDouble(
                        column -> operations.estimator().width(step, column).average())
                .sum();
        return prices.stage() / 2
                + (operations.estimator().traits(step).storage().listedByJob() ? LISTING_JOB : 0)
                + operations.estimator().source(step).files().orElse(0) * prices.openedFile()
                + operations.rows(step) * (needed.size() * prices.decodedValue() + text * prices.decodedByte());
    }

    /** Spark plans the part once more for each reader. The part's own cost holds one reading of its shuffle. */
    @Override
    public Double reuse(Reuse step) {
        return !step.isMaterialized()
                ? 0
                : operations.rows(step) * operations.prices().shuffledRow() / 4
                        + Plans.steps(step.part()).size()
                                * operations.prices().plannedStep()
                                * operations.environment().cores();
    }

    @Override
    public Double filter(Filter step) {
        return operations.rows(step.input()) * operations.prices().passedRow() / 4;
    }

    @Override
    public Double join(Join step) {
        return new JoinCosts(operations, methods).of(step, methods.of(step, needed), needed);
    }

    /** Its test reads one word and never searches. */
    @Override
    public Double bloomSemiJoin(BloomSemiJoin step) {
        return 2 * operations.stage()
                + operations.rows(step.exact().right()) * operations.prices().hashedRow()
                + operations.rows(step.exact().left()) * operations.prices().lookup();
    }

    @Override
    public Double aggregate(Aggregate step) {
        return new AggregateCosts(operations, methods).of(step, needed);
    }

    /** Its sort and its buffer each copy a row whole, which together takes about as long as the shuffle does. */
    @Override
    public Double window(Windowing step) {
        double top = operations
                .estimator()
                .keys(step.input(), step.partition())
                .map(keys -> keys.largestShare(step.partition().size() == 1))
                .orElse(0.0);
        double rows = operations.rows(step.input());
        boolean inPlace = methods.distribution(step.input(), read(step))
                .filter(distribution -> distribution.clusters(step.partition()))
                .isPresent();
        return (inPlace ? 0 : shuffle(step))
                + (operations.sort(rows, rowBytes(step), top)
                                + rows
                                        * (new WindowCosts(operations).ofRow(step)
                                                + rowBytes(step)
                                                        * operations.prices().shuffledByte()))
                        * operations.imbalance(top);
    }

    @Override
    public Double sort(Sorting step) {
        return shuffle(step) + operations.sort(operations.rows(step.input()), rowBytes(step), 0);
    }

    /** Below a limit, a sort only compares each row with the last that it keeps. */
    @Override
    public Double limit(Limit step) {
        return Plans.belowProjections(step.input()) instanceof Sorting sort
                ? operations.rows(sort) * operations.prices().comparison()
                        - new StepCosts(operations, methods, neededOfSort(step)).sort(sort)
                : NO_RULE_CHANGES;
    }

    private Set<Slot> neededOfSort(Limit limit) {
        Set<Slot> columns = needed;
        for (Step step = limit; !(step instanceof Sorting); step = step.inputs().get(0)) {
            columns = RequiredColumns.ofInput(step, step.inputs().get(0), columns);
        }
        return columns;
    }

    @Override
    public Double union(Union step) {
        return NO_RULE_CHANGES;
    }

    @Override
    public Double materialize(Materialize step) {
        return shuffle(step) - operations.rows(step) * operations.prices().shuffledRow() / 4;
    }

    @Override
    public Double project(Project step) {
        return NO_RULE_CHANGES;
    }

    @Override
    public Double explode(Explode step) {
        return step.label().hidden()
                ? operations.rows(step) * operations.prices().passedRow()
                : NO_RULE_CHANGES;
    }

    @Override
    public Double boundary(Boundary step) {
        return NO_RULE_CHANGES;
    }

    @Override
    public Double transform(Transform step) {
        return NO_RULE_CHANGES;
    }

    private double shuffle(UnaryStep step) {
        return operations.shuffle(operations.rows(step.input()), rowBytes(step));
    }

    private double rowBytes(UnaryStep step) {
        return operations.rowBytes(step.input(), read(step));
    }

    private Set<Slot> read(UnaryStep step) {
        return RequiredColumns.ofInput(step, step.input(), needed);
    }
}
