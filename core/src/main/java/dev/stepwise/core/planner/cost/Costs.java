package dev.stepwise.core.planner.cost;

import com.google.common.collect.Sets;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Join.Side;
import dev.stepwise.core.plan.Reuse;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.planner.Environment;
import dev.stepwise.core.planner.estimate.Estimator;
import dev.stepwise.core.planner.property.RequiredColumns;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The time that a plan takes, in nanoseconds of one core. It matters only in comparing two plans of one query, and is NaN where an
 * estimate is missing, so that no comparison favours such a plan.
 */
public final class Costs {
    /** The work of a step and all below it, but for the materialized parts, which count once however often they are read. */
    private record Work(double time, Set<Step> parts) {
        Work and(Work other) {
            return new Work(
                    time + other.time, other.parts.isEmpty() ? parts : Set.copyOf(Sets.union(parts, other.parts)));
        }
    }

    private record Question(Step step, Set<Slot> needed) {}

    private final Estimator estimator;
    private final Environment environment;
    private final StepCosts steps;
    private final Map<Question, Work> known = new HashMap<>();

    public Costs(Estimator estimator, Environment environment) {
        this.estimator = estimator;
        this.environment = environment;
        this.steps = new StepCosts(estimator, environment);
    }

    public Estimator estimator() {
        return estimator;
    }

    public Environment environment() {
        return environment;
    }

    public double of(Step step, Set<Slot> needed) {
        Work work = work(step, needed);
        return work.time()
                + work.parts().stream()
                        .mapToDouble(part -> work(part, part.outputSet()).time() - steps.rereading(part))
                        .sum();
    }

    private Work work(Step step, Set<Slot> needed) {
        Work work = known.get(new Question(step, needed));
        if (work == null) {
            work = new Work(own(step, needed), Set.of());
            for (Step input : step.inputs()) {
                work = work.and(work(input, RequiredColumns.ofInput(step, input, needed)));
            }
            for (Step subquery : step.subqueries()) {
                work = subquery.isCorrelated() ? work : work.and(work(subquery, subquery.outputSet()));
            }
            if (step instanceof Reuse reuse) {
                Work part = work(reuse.part(), reuse.part().outputSet());
                work = work.and(
                        reuse.isMaterialized()
                                ? new Work(0, Set.copyOf(Sets.union(part.parts(), Set.of(reuse.part()))))
                                : part);
            }
            known.put(new Question(step, needed), work);
        }
        return work;
    }

    /** Without its inputs. */
    public double own(Step step, Set<Slot> needed) {
        return steps.of(step, needed);
    }

    /** The side that the planner would broadcast. */
    public Optional<Side> broadcastSide(Join join, Set<Slot> needed) {
        return steps.broadcastSide(join, needed);
    }
}
