package dev.stepwise.core.planner.rewrite;

import static java.util.stream.Collectors.toSet;

import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Label;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Shared;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.Windowing;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.planner.estimate.Needs;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Computes once what a query holds several times. Spark does so only until it prunes or filters the copies differently. */
final class ShareRepeatedSteps implements Rule {
    @Override
    public Stream<Step> alternatives(Step plan, Site site) {
        List<Slot> numbered = new ArrayList<>();
        Map<Step, List<Step>> alike = new LinkedHashMap<>();
        for (Step step : Plans.steps(plan)) {
            if ((step instanceof Aggregate
                            || step instanceof Join
                            || step instanceof Filter
                            || step instanceof Windowing)
                    && Site.isOpen(step)
                    && site.isRepeatable(step)
                    && site.readsMany(step)
                    && !Plans.isCorrelated(step)) {
                alike.computeIfAbsent(anonymous(step, numbered), form -> new ArrayList<>())
                        .add(step);
            }
        }
        Needs needs = Needs.of(plan, site.needed());
        return alike.values().stream()
                .filter(copies -> copies.size() > 1)
                .flatMap(copies -> shared(plan, copies, needs, site).stream());
    }

    /** It looks at the whole plan at once. */
    @Override
    public List<Step> parts(Step step, Site site) {
        return List.of();
    }

    private static Optional<Step> shared(Step plan, List<Step> copies, Needs needs, Site site) {
        Set<Integer> positions = copies.stream()
                .flatMap(copy -> needs.from(copy).stream().map(copy.output()::indexOf))
                .collect(toSet());
        Object identity = new Object();
        List<Shared> shared = copies.stream()
                .flatMap(copy ->
                        Sharing.of(
                                copy, positions.stream().map(copy.output()::get).toList(), identity, plan, site)
                                .stream())
                .toList();
        return shared.size() < 2 ? Optional.empty() : Optional.of(Sharing.replaced(plan, shared));
    }

    /** Without names, and with its columns numbered in order, so that copies of a step are equal. */
    private static Step anonymous(Step step, List<Slot> numbered) {
        Map<Slot, Slot> numbers = new HashMap<>();
        Plans.steps(step).stream()
                .flatMap(below -> below.output().stream())
                .distinct()
                .forEach(slot -> {
                    if (numbers.size() == numbered.size()) {
                        numbered.add(new Slot("", Type.Atom.NULL));
                    }
                    numbers.put(slot, numbered.get(numbers.size()));
                });
        return Plans.renamed(step, numbers, label -> Label.of("", "").tuned(label.tuning()));
    }
}
