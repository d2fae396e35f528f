package dev.stepwise.core.planner.rewrite;

import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Label;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.planner.cost.Scenario;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Finds the cheapest tree of a {@link JoinGraph} that has no cross join. It tries every tree of as many inputs as the query's cost pays for.
 * While there are more, it makes one input of the two whose join does the most good.
 */
final class JoinSearch {
    /** Trying every tree of this many inputs takes a few milliseconds, and each further one about trebles that. */
    private static final int ALWAYS_TRIED = 5;

    private static final int MOST_TRIED = 10;

    /** The nanoseconds of reading the inputs that pay for one more than {@link #ALWAYS_TRIED}. */
    private static final double WORTH_ANOTHER = 0.5e9;

    /** A tree over the inputs in its mask. Its step has only the columns that are read, which makes it quick to build and to cost. */
    private record Tree(int mask, Step step, double cost, List<Tree> sides) {}

    private final JoinGraph graph;
    private final RuleContext context;
    private final List<Step> leaves;
    private final Map<Integer, Set<Slot>> needed = new HashMap<>();
    private final Map<List<Step>, Optional<Tree>> pairs = new HashMap<>();
    private final Label helper;

    JoinSearch(JoinGraph graph, RuleContext context, Label helper) {
        this.graph = graph;
        this.context = context;
        this.helper = helper;
        this.leaves = IntStream.range(0, graph.inputs().size())
                .mapToObj(i -> Filter.of(helper, graph.inputs().get(i), graph.local(i)))
                .toList();
    }

    Optional<Step> cheapest() {
        List<Tree> trees = new ArrayList<>();
        double reading = 0;
        for (int i = 0; i < leaves.size(); i++) {
            Step leaf = leaves.get(i);
            Set<Slot> read = needed(1 << i);
            trees.add(new Tree(
                    1 << i,
                    Project.keeping(
                            helper,
                            leaf,
                            leaf.output().stream().filter(read::contains).toList()),
                    0,
                    List.of()));
            reading += context.estimator().largestScan(leaf)
                    * read.size()
                    * context.prices().decodedValue()
                    / context.cores();
        }
        int tried = (int) Math.min(
                MOST_TRIED, ALWAYS_TRIED + Math.max(0, 1 + Math.log(reading / WORTH_ANOTHER) / Math.log(3)));
        while (trees.size() > tried) {
            Optional<Tree> best = mostUseful(trees);
            if (best.isEmpty()) {
                return Optional.empty();
            }
            int joined = best.get().mask();
            trees.removeIf(tree -> (tree.mask() & joined) != 0);
            trees.add(best.get());
        }
        return everyTree(trees).map(this::built);
    }

    /** Its own cost is set against the rows that it spares the joins after it. */
    private Optional<Tree> mostUseful(List<Tree> trees) {
        double laterPerRow =
                context.prices().lookup() * trees.size() + context.prices().shuffledRow();
        return trees.stream()
                .flatMap(left -> trees.stream()
                        .filter(right -> left.mask() != right.mask())
                        .flatMap(right -> joined(left, right).stream()))
                .min(Comparator.comparingDouble(tree -> tree.cost()
                        - tree.sides().stream().mapToDouble(Tree::cost).sum()
                        + laterPerRow
                                * (context.rows(tree.step())
                                        - tree.sides().stream()
                                                .mapToDouble(side -> context.rows(side.step()))
                                                .max()
                                                .orElseThrow())));
    }

    private Optional<Tree> everyTree(List<Tree> trees) {
        Map<Integer, Tree> best = new HashMap<>();
        IntStream.range(0, trees.size()).forEach(i -> best.put(1 << i, trees.get(i)));
        int all = (1 << trees.size()) - 1;
        for (int set = 3; set <= all; set++) {
            for (int part = (set - 1) & set; part > 0; part = (part - 1) & set) {
                Tree left = best.get(part);
                Tree right = best.get(set & ~part);
                Tree known = best.get(set);
                if (left != null && right != null && (known == null || left.cost() + right.cost() < known.cost())) {
                    Optional<Tree> tree =
                            joined(left, right).filter(other -> known == null || other.cost() < known.cost());
                    if (tree.isPresent()) {
                        best.put(set, tree.get());
                    }
                }
            }
        }
        return Optional.ofNullable(best.get(all));
    }

    private Optional<Tree> joined(Tree left, Tree right) {
        // An inner join costs the same either way round.
        if (Integer.lowestOneBit(left.mask()) > Integer.lowestOneBit(right.mask()) && !graph.isAttached(right.mask())) {
            return Optional.empty();
        }
        int mask = left.mask() | right.mask();
        return pairs.computeIfAbsent(
                List.of(left.step(), right.step()),
                any -> graph.joined(left.mask(), left.step(), right.mask(), right.step())
                        .map(join -> new Tree(
                                mask,
                                join,
                                left.cost() + right.cost() + context.costs().own(join, needed(mask), Scenario.EXPECTED),
                                List.of(left, right))));
    }

    private Set<Slot> needed(int mask) {
        return needed.computeIfAbsent(mask, graph::neededOf);
    }

    private Step built(Tree tree) {
        if (tree.sides().isEmpty()) {
            return leaves.get(Integer.numberOfTrailingZeros(tree.mask()));
        }
        Join join = (Join) tree.step();
        return join.with(
                join.kind(), built(tree.sides().get(0)), built(tree.sides().get(1)), join.condition());
    }
}
