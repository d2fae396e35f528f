package dev.stepwise.core.planner.rewrite;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Label;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.expr.Slot;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A run of inner, semi and anti joins, taken apart into its inputs and conditions. A set of inputs is a bit mask.
 *
 * <p>Equalities between columns are pooled, so two inputs that were each compared with a third can be joined directly.
 */
final class JoinGraph {
    /** Every order is tried, which takes too long for more. A longer chain is ordered piece by piece. */
    private static final int MOST_INPUTS = 9;

    private record Condition(Expression test, int inputs) {}

    private final RuleContext context;
    private final List<Step> inputs = new ArrayList<>();
    private final List<Join> joins = new ArrayList<>();
    private final List<Expression> tests = new ArrayList<>();

    /** The semi and anti joins, by the position of their right side. */
    private final Map<Integer, Join> filtering = new HashMap<>();

    private final Map<Slot, Integer> homes = new HashMap<>();
    private final List<List<Slot>> equalColumns = new ArrayList<>();
    private final List<Condition> conditions = new ArrayList<>();

    JoinGraph(Join top, RuleContext context) {
        this.context = context;
        collect(top, MOST_INPUTS);
        IntStream.range(0, inputs.size()).forEach(i -> inputs.get(i).output().forEach(slot -> homes.put(slot, i)));
        for (Expression test : tests) {
            if (!pooled(test, top)) {
                conditions.add(new Condition(test, maskOf(test.slots())));
            }
        }
    }

    static boolean isMovable(Step step) {
        return step instanceof Join join
                && join.label().isOpen()
                && join.kind() != Join.Kind.LEFT
                && join.kind() != Join.Kind.FULL
                && join.condition().isMovable();
    }

    /** Adds at most {@code room} inputs. */
    private void collect(Step step, int room) {
        Step inner = unwrapped(step);
        if (room < 2 || !isMovable(inner)) {
            inputs.add(step);
            return;
        }
        for (Step above = step; !(above instanceof Join); above = above.inputs().get(0)) {
            if (above instanceof Filter filter) {
                tests.addAll(Expressions.conjuncts(filter.condition()));
            }
        }
        Join join = (Join) inner;
        int before = inputs.size();
        collect(join.left(), room - 1);
        if (join.kind() == Join.Kind.INNER) {
            collect(join.right(), room - (inputs.size() - before));
            tests.addAll(Expressions.conjuncts(join.condition()));
            joins.add(join);
        } else {
            filtering.put(inputs.size(), join);
            inputs.add(join.right());
        }
    }

    /** Looks through safe filters, and projections that only pass columns on. */
    private static Step unwrapped(Step step) {
        boolean transparent = step.label().hold().isEmpty()
                && (step instanceof Filter filter
                        ? filter.condition().isMovable()
                        : step instanceof Project project && project.onlyKeeps());
        return transparent ? unwrapped(step.inputs().get(0)) : step;
    }

    private boolean pooled(Expression test, Step over) {
        if (!(test.is(Scalar.EQ)
                && test.argument(0) instanceof Expression.Ref a
                && test.argument(1) instanceof Expression.Ref b
                && a.type().equals(b.type())
                && context.properties().isExact(test.arguments(), over))) {
            return false;
        }
        Set<Slot> merged = new LinkedHashSet<>();
        List<List<Slot>> touched = equalColumns.stream()
                .filter(pool -> pool.contains(a.slot()) || pool.contains(b.slot()))
                .toList();
        touched.forEach(merged::addAll);
        merged.addAll(List.of(a.slot(), b.slot()));
        // A join compares one column of each side, which would leave two of the same input uncompared.
        if (Integer.bitCount(maskOf(merged)) < merged.size()) {
            return false;
        }
        equalColumns.removeAll(touched);
        equalColumns.add(List.copyOf(merged));
        return true;
    }

    List<Step> inputs() {
        return inputs;
    }

    /** Whether the input is the right side of a semi or anti join, and so can only filter others. */
    boolean onlyFilters(int mask) {
        return Integer.bitCount(mask) == 1 && filtering.containsKey(Integer.numberOfTrailingZeros(mask));
    }

    /** The conditions that read no column, or only one input's. */
    List<Expression> local(int input) {
        return conditions.stream()
                .filter(c -> c.inputs() == 1 << input || (c.inputs() == 0 && input == 0))
                .map(Condition::test)
                .toList();
    }

    /** The columns of these inputs that are read once they have been joined. */
    Set<Slot> neededOf(int mask) {
        Stream<Slot> pending = Stream.of(
                        conditions.stream()
                                .filter(c -> (c.inputs() & ~mask) != 0)
                                .flatMap(c -> c.test().slots().stream()),
                        equalColumns.stream()
                                .filter(pool -> (maskOf(pool) & ~mask) != 0)
                                .flatMap(pool -> member(pool, mask).stream()),
                        filtering.entrySet().stream()
                                .filter(e -> (mask & 1 << e.getKey()) == 0 || onlyFilters(mask))
                                .flatMap(e -> e.getValue().condition().slots().stream()))
                .flatMap(slots -> slots);
        return Stream.concat(context.needed().stream(), pending)
                .filter(slot -> (maskOf(List.of(slot)) & mask) != 0)
                .collect(toSet());
    }

    /** The join of two disjoint sets of inputs; empty where no equality connects them. */
    Optional<Join> joined(int leftMask, Step left, int rightMask, Step right) {
        if (onlyFilters(leftMask)) {
            return Optional.empty();
        }
        if (onlyFilters(rightMask)) {
            Join original = requireNonNull(filtering.get(Integer.numberOfTrailingZeros(rightMask)));
            boolean covered = (maskOf(original.condition().slots()) & ~(leftMask | rightMask)) == 0;
            return covered
                    ? Optional.of(new Join(original.label(), original.kind(), left, right, original.condition()))
                    : Optional.empty();
        }
        List<Expression> parts = new ArrayList<>();
        equalColumns.forEach(pool -> member(pool, leftMask)
                .ifPresent(a -> member(pool, rightMask)
                        .ifPresent(b -> parts.add(Expressions.test(Scalar.EQ, a.ref(), b.ref())))));
        conditions.stream()
                .filter(c -> (c.inputs() & ~(leftMask | rightMask)) == 0
                        && (c.inputs() & leftMask) != 0
                        && (c.inputs() & rightMask) != 0)
                .forEach(c -> parts.add(c.test()));
        return parts.isEmpty()
                ? Optional.empty()
                : Optional.of(new Join(
                                labelOf(leftMask, rightMask), Join.Kind.INNER, left, right, Expressions.and(parts)))
                        .filter(join -> !join.keyPairs().isEmpty());
    }

    /** That of the join which brought in the later of the two sets' first inputs. No two joins of a tree get the same. */
    private Label labelOf(int leftMask, int rightMask) {
        int first = Math.max(firstJoined(leftMask), firstJoined(rightMask));
        return joins.stream()
                .filter(join -> firstJoined(maskOf(join.right().output())) == first)
                .findFirst()
                .orElse(joins.get(0))
                .label();
    }

    private int firstJoined(int mask) {
        return IntStream.range(0, inputs.size())
                .filter(i -> (mask & 1 << i) != 0 && !filtering.containsKey(i))
                .findFirst()
                .orElse(0);
    }

    private Optional<Slot> member(List<Slot> pool, int mask) {
        return pool.stream().filter(slot -> (maskOf(List.of(slot)) & mask) != 0).findFirst();
    }

    private int maskOf(Collection<Slot> slots) {
        int mask = 0;
        for (Slot slot : slots) {
            Integer home = homes.get(slot);
            mask |= home == null ? 0 : 1 << home;
        }
        return mask;
    }
}
