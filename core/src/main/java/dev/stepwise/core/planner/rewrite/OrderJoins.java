package dev.stepwise.core.planner.rewrite;

import com.google.common.base.Suppliers;
import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Label;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Rewrite;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.planner.cost.Costs;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Orders a run of joins by cost, so that the selective ones come first. It tries every tree without a cross join. */
final class OrderJoins implements Rule {

    private record Tree(Step step, double cost) {}

    @Override
    public Stream<Step> alternatives(Step step, RuleContext context) {
        if (!JoinGraph.isMovable(step)) {
            return Stream.empty();
        }
        JoinGraph graph = new JoinGraph((Join) step, context);
        List<Step> inputs = graph.inputs();
        if (inputs.size() < 3
                || inputs.stream()
                        .anyMatch(input -> context.estimator().rows(input).isEmpty())) {
            return Stream.empty();
        }
        Map<Integer, Tree> best = new HashMap<>();
        for (int i = 0; i < inputs.size(); i++) {
            best.put(1 << i, new Tree(Filter.of(step.label().helper(), inputs.get(i), graph.local(i)), 0));
        }
        int all = (1 << inputs.size()) - 1;
        for (int mask = 3; mask <= all; mask++) {
            improve(mask, graph, best, context.costs());
        }
        return Stream.ofNullable(best.get(all)).map(tree -> {
            Step ordered = fenced(tree.step(), inputs);
            Label label = ordered.label()
                    .rewritten(
                            Rewrite.Kind.ORDER_JOINS,
                            "the cheapest of the orders of " + inputs.size() + " inputs is "
                                    + describe(tree.step(), inputs));
            return Project.keeping(step.label().helper(), ordered.withLabel(label), step.output());
        });
    }

    /** Most of the cost is reading the inputs, which no order changes. */
    @Override
    public double leastGain() {
        return 0.03;
    }

    @Override
    public List<Step> operands(Step step, RuleContext context) {
        return JoinGraph.isMovable(step) ? new JoinGraph((Join) step, context).inputs() : step.inputs();
    }

    private static void improve(int mask, JoinGraph graph, Map<Integer, Tree> best, Costs costs) {
        Supplier<Set<Slot>> needed = Suppliers.memoize(() -> graph.neededOf(mask))::get;
        for (int leftMask = (mask - 1) & mask; leftMask > 0; leftMask = (leftMask - 1) & mask) {
            int rightMask = mask & ~leftMask;
            Tree left = best.get(leftMask);
            Tree right = best.get(rightMask);
            // An inner join costs the same either way round.
            if (left == null
                    || right == null
                    || (Integer.lowestOneBit(leftMask) > Integer.lowestOneBit(rightMask)
                            && !graph.onlyFilters(rightMask))
                    || (best.containsKey(mask)
                            && left.cost() + right.cost() >= best.get(mask).cost())) {
                continue;
            }
            graph.joined(leftMask, left.step(), rightMask, right.step())
                    .map(join -> new Tree(join, left.cost() + right.cost() + costs.own(join, needed.get())))
                    .ifPresent(tree -> best.merge(mask, tree, (a, b) -> a.cost() <= b.cost() ? a : b));
        }
    }

    /** Spark would push each semi and anti join back down to its table. */
    private static Step fenced(Step step, List<Step> inputs) {
        if (!(step instanceof Join join) || inputs.contains(step)) {
            return step;
        }
        Join below = (Join) join.mapInputs(input -> fenced(input, inputs));
        boolean wouldMove =
                !join.kind().outputsRight() && join.left() instanceof Join left && left.kind() == Join.Kind.INNER;
        return wouldMove ? below.fenced() : below;
    }

    private static String describe(Step step, List<Step> inputs) {
        return step instanceof Join join && !inputs.contains(step)
                ? "(" + describe(join.left(), inputs) + ", " + describe(join.right(), inputs) + ")"
                : Plans.scans(step).stream()
                        .map(scan -> scan.table().name())
                        .findFirst()
                        .orElse("");
    }
}
