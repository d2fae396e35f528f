package dev.stepwise.core.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Slot;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Gives a plan slots of its own, so that it can stand in one part with the original. */
public final class Copies {
    /** A plan that is no larger than this when written out in full is planned so. */
    private static final int MOST_INLINED_STEPS = 64;

    /** The same for a larger one that writing out makes no more than this many times as large. */
    private static final int MOST_GROWTH = 3;

    /** In any other, a repeated part of more steps than this stays shared. */
    private static final int SMALL_PART = 4;

    private final Function<Step, Optional<Step>> parts;
    private final boolean inlines;
    private final Map<Slot, Slot> twins = new HashMap<>();
    private final Map<Slot, Expression> refs = new HashMap<>();
    private final Map<StepId, StepId> ids = new HashMap<>();

    /** {@code parts} gives the part to reuse in place of a step's copy, if there is one. */
    private Copies(Function<Step, Optional<Step>> parts, boolean inlines) {
        this.parts = parts;
        this.inlines = inlines;
    }

    /** Every step is copied, and keeps its id. */
    public static Step of(Step plan) {
        return new Copies(step -> Optional.empty(), false).copy(plan);
    }

    /** Only the correlated steps are copied, and the rest are reused, so that a query's size is that of the calls which built it. */
    public static Step reusing(Step plan) {
        return new Copies(step -> Optional.of(step).filter(part -> !part.isCorrelated()), false).copy(plan);
    }

    /**
     * With each reused part written out, so that it is planned for each reader apart. Where that would multiply the plan's size, the
     * larger parts that are read more than once stay shared.
     */
    public static Step inlined(Step plan) {
        Set<Step> shared = worthSharing(plan);
        Map<Step, Step> parts = new HashMap<>();
        Function<Step, Step> writeOut = top -> new Copies(step -> Optional.ofNullable(parts.get(step)), true).copy(top);
        shared.forEach(top -> parts.put(top, writeOut.apply(top)));
        return writeOut.apply(plan);
    }

    /** Each after those that it reads. */
    private static Set<Step> worthSharing(Step plan) {
        List<Step> steps = Plans.steps(plan);
        Multiset<Step> readers = HashMultiset.create();
        steps.forEach(step -> readers.addAll(step.children()));
        Set<Step> shared = new LinkedHashSet<>();
        if (size(steps, (step, size) -> false) > Math.max(MOST_INLINED_STEPS, MOST_GROWTH * steps.size())) {
            size(steps, (step, size) -> readers.count(step) > 1 && size > SMALL_PART && shared.add(step));
        }
        return shared;
    }

    /** Of the last step when it is written out, but for the parts that {@code stays} picks. */
    private static double size(List<Step> steps, BiPredicate<Step, Double> stays) {
        Map<Step, Double> sizes = new HashMap<>();
        double size = 0;
        for (Step step : steps) {
            size = (step instanceof Reuse ? 0 : 1)
                    + step.children().stream()
                            .mapToDouble(child -> requireNonNull(sizes.get(child)))
                            .sum();
            sizes.put(step, stays.test(step, size) ? 1 : size);
        }
        return size;
    }

    private Step copy(Step plan) {
        Map<Step, Step> done = new HashMap<>();
        for (Step step : Plans.walk(
                plan, step -> step instanceof Reuse || parts.apply(step).isPresent() ? List.of() : step.children())) {
            UnaryOperator<Label> labels = label -> inlines ? label.withId(twin(label.id())) : label;
            Optional<Step> part = parts.apply(step);
            Step copy = part.isPresent()
                    ? new Reuse(
                            labels.apply(step.label().helper()),
                            part.get(),
                            step.output().stream().map(this::twin).toList())
                    : inlines && step instanceof Reuse reuse
                            ? standingFor(reuse, new Copies(parts, true).copy(reuse.part()))
                            : step.map(new Step.Mapper(
                                    labels,
                                    input -> requireNonNull(done.get(input)),
                                    e -> Plans.mapSubqueries(e, inner -> requireNonNull(done.get(inner)))
                                            .substitute(refs),
                                    this::twin));
            done.put(step, copy);
        }
        return requireNonNull(done.get(plan));
    }

    private Step standingFor(Reuse reuse, Step copy) {
        for (int i = 0; i < reuse.output().size(); i++) {
            twins.put(reuse.output().get(i), copy.output().get(i));
            refs.put(reuse.output().get(i), copy.output().get(i).ref());
        }
        return copy;
    }

    private Slot twin(Slot slot) {
        Slot twin = twins.computeIfAbsent(slot, Slot::twin);
        refs.putIfAbsent(slot, twin.ref());
        return twin;
    }

    private StepId twin(StepId id) {
        StepId twin = ids.get(id);
        if (twin == null) {
            twin = id.whole().map(whole -> twin(whole).newPart()).orElseGet(StepId::new);
            ids.put(id, twin);
        }
        return twin;
    }
}
