package dev.stepwise.core.planner.property;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Slot;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Follows sets of columns through a step. */
final class Columns {
    private Columns() {}

    static Set<Slot> union(Set<Slot> a, Set<Slot> b) {
        return a.isEmpty() ? b : b.isEmpty() ? a : Set.copyOf(Sets.union(a, b));
    }

    static Set<Slot> common(Set<Slot> a, Set<Slot> b) {
        return Set.copyOf(Sets.intersection(a, b));
    }

    static boolean overlap(Set<Slot> a, Set<Slot> b) {
        return !Collections.disjoint(a, b);
    }

    /** The step's columns that are, or are computed from, these of its input. */
    static Set<Slot> above(Step step, Step input, Set<Slot> slots) {
        if (slots.isEmpty()) {
            return slots;
        }
        Map<Slot, Expression> definitions = step.definitionsIn(input);
        return step.output().stream()
                .filter(slot ->
                        overlap(definitions.getOrDefault(slot, slot.ref()).slots(), slots))
                .collect(toSet());
    }

    /** The input's columns that these of the step are, or are computed from. */
    static Set<Slot> below(Step step, Step input, Set<Slot> slots) {
        if (slots.isEmpty()) {
            return slots;
        }
        Map<Slot, Expression> definitions = step.definitionsIn(input);
        return slots.stream()
                .flatMap(slot -> definitions.getOrDefault(slot, slot.ref()).slots().stream())
                .filter(input.outputSet()::contains)
                .collect(toSet());
    }

    /** With the columns that the join equates to one of them. */
    static Set<Slot> equated(Join join, Set<Slot> slots) {
        return union(
                slots,
                Expressions.slots(join.keyPairs().stream()
                        .map(Join.KeyPair::conjunct)
                        .filter(pair -> overlap(pair.slots(), slots))
                        .toList()));
    }

    /** Those that the conditions which can fail read. */
    static Set<Slot> readByFailing(List<Expression> conditions) {
        return Expressions.slots(conditions.stream().filter(Expression::canFail).toList());
    }

    static Set<Slot> failing(Map<Slot, Expression> definitions) {
        return Set.copyOf(Maps.filterValues(definitions, Expression::canFail).keySet());
    }
}
