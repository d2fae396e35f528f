package dev.stepwise.core.planner.estimate;

import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.Transform;
import dev.stepwise.core.plan.Union;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Slot;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.Collectors;

/** Which of each step's columns are read above it. Spark prunes the others, so they have no size. */
public final class Needs {
    private final IdentityHashMap<Step, Set<Slot>> needed = new IdentityHashMap<>();

    private Needs() {}

    public static Needs of(Step plan) {
        return of(plan, Set.copyOf(plan.output()));
    }

    public static Needs of(Step plan, Set<Slot> wanted) {
        Needs needs = new Needs();
        needs.visit(plan, wanted);
        return needs;
    }

    public Set<Slot> from(Step step) {
        return needed.getOrDefault(step, Set.copyOf(step.output()));
    }

    private void visit(Step step, Set<Slot> wanted) {
        needed.put(step, wanted);
        step.subqueries().forEach(subquery -> visit(subquery, Set.copyOf(subquery.output())));
        step.inputs().forEach(input -> visit(input, ofInput(step, input, wanted)));
    }

    /** The columns of one input that a step reads in order to give the wanted ones. */
    public static Set<Slot> ofInput(Step step, Step input, Set<Slot> wanted) {
        Set<Slot> read = new HashSet<>(wanted);
        if (step instanceof Transform) {
            read.addAll(input.output());
        } else if (step instanceof Union union) {
            read.addAll(Expressions.slots(wanted.stream()
                    .map(slot -> slot.ref().substitute(union.definitionsIn(input)))
                    .toList()));
        } else if (step instanceof Project project) {
            read = Expressions.slots(Output.values(project.columns().stream()
                    .filter(column -> wanted.contains(column.slot()))
                    .toList()));
        } else {
            read.addAll(Expressions.slots(step.expressions()));
        }
        return input.output().stream().filter(read::contains).collect(Collectors.toCollection(LinkedHashSet::new));
    }
}
