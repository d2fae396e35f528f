package dev.stepwise.core.compile;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.Union;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Slot;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** One of the inputs of a run of unions, and its columns in the order of their output. */
public record UnionBranch(Step rows, List<Slot> columns) {
    /** Spark analyses the whole plan at each call, so a chain of unions is compiled as one. {@code apart} keeps a union whole. */
    public static List<UnionBranch> of(Union top, Predicate<Step> apart) {
        List<UnionBranch> branches = new ArrayList<>();
        Deque<UnionBranch> open = new ArrayDeque<>(List.of(new UnionBranch(top, top.output())));
        while (!open.isEmpty()) {
            UnionBranch branch = open.pop();
            Step step = branch.rows();
            boolean passes = step instanceof Union
                    ? step.equals(top) || !apart.test(step)
                    : step instanceof Project && step.expressions().stream().allMatch(Expression.Ref.class::isInstance);
            if (passes) {
                Lists.reverse(step.inputs()).forEach(input -> open.push(branch.in(input)));
            } else {
                branches.add(branch);
            }
        }
        return branches;
    }

    private UnionBranch in(Step input) {
        Map<Slot, Expression> names = rows.definitionsIn(input);
        return new UnionBranch(
                input,
                columns.stream()
                        .map(slot -> ((Expression.Ref) requireNonNull(names.get(slot))).slot())
                        .toList());
    }
}
