package dev.stepwise.core.planner.estimate;

import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.Union;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;

/** Expressions restated over the one scan that they come from, and the filters directly above that scan. */
public record Origin(Scan scan, List<Expression> filters, List<Expression> expressions) {

    /** Where the step is a scan under nothing but filters. */
    public static Optional<Origin> ofFilteredScan(Step step, List<Expression> expressions) {
        // A split by hot keys is worked out from the keys' shares, which needs no sample.
        if (step instanceof Filter filter && KeySplit.in(filter.condition()).isEmpty()) {
            return ofFilteredScan(filter.input(), expressions)
                    .map(below -> new Origin(
                            below.scan,
                            Plans.concat(below.filters, Expressions.conjuncts(filter.condition())),
                            expressions));
        }
        return step instanceof Scan scan ? Optional.of(new Origin(scan, List.of(), expressions)) : Optional.empty();
    }

    /** Follows the expressions down from a step's output; empty where they mix sources or read an aggregate. */
    public static Optional<Origin> of(Step step, List<Expression> expressions) {
        if (!step.output().containsAll(Expressions.slots(expressions))) {
            return Optional.empty();
        }
        return ofFilteredScan(step, expressions)
                .or(() -> step.inputs().stream()
                        .filter(input -> !(step instanceof Union))
                        .flatMap(input -> of(
                                input,
                                expressions.stream()
                                        .map(expression -> expression.substitute(step.definitionsIn(input)))
                                        .toList())
                                .stream())
                        .findFirst());
    }

    /** Each scan of a plan, with the filters directly above it. */
    public static IdentityHashMap<Scan, List<Expression>> filtersOfScans(Step plan) {
        IdentityHashMap<Scan, List<Expression>> filters = new IdentityHashMap<>();
        Plans.steps(plan)
                .forEach(step -> ofFilteredScan(step, List.of())
                        .ifPresent(origin -> filters.put(origin.scan(), origin.filters())));
        return filters;
    }
}
