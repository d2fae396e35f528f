package dev.stepwise.dsl.query;

import com.google.common.collect.Sets;
import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Label;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Aggregation;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Operator.Grouping;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.dsl.expr.CallSite;
import dev.stepwise.dsl.expr.Expr;
import dev.stepwise.dsl.expr.Kind;
import dev.stepwise.dsl.expr.ValOpt;
import dev.stepwise.dsl.phase.PerRow;
import dev.stepwise.dsl.phase.Total;
import dev.stepwise.dsl.table.Projection;
import dev.stepwise.dsl.table.Selection;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Builds an aggregate from the keys and calls that stand anywhere in its output. */
final class GroupSteps {
    private static final int MOST_CUBE_KEYS = 12;

    private final Map<Expression, Output> keys = new LinkedHashMap<>();
    private final Map<Expression, Grouping> groupings = new HashMap<>();
    private final Map<Expression, Output> calls = new LinkedHashMap<>();

    private GroupSteps(List<Expression> expressions) {
        expressions.stream().flatMap(Expression::nodes).forEach(node -> {
            if (node instanceof Expression.Apply apply && apply.operator() instanceof Grouping grouping) {
                keys.computeIfAbsent(node.argument(0), Output::of);
                groupings.putIfAbsent(node.argument(0), grouping);
            } else if (node.is(Aggregation.class)) {
                calls.computeIfAbsent(node, Output::of);
            }
        });
    }

    static Pending aggregate(Relation input, Relation.Lambda<? extends Projection<?, ?>> row, boolean keyed) {
        Selection selection = input.selection(row);
        Expression nonEmpty = Expressions.test(Scalar.GT, Aggregation.COUNT.of(Type.Atom.LONG), Expressions.literal(0));
        GroupSteps stated = new GroupSteps(Plans.concat(selection.values(), selection.having()));
        // A grand total of no rows would put null into a sum that is typed non-null, so there is none.
        List<Expression> having =
                stated.keys.isEmpty() || !stated.positions(Grouping.KEY).isEmpty()
                        ? selection.having()
                        : Plans.concat(selection.having(), List.of(nonEmpty));
        GroupSteps group = new GroupSteps(Plans.concat(selection.values(), having));
        List<Expression> mistakes = group.mistakes(keyed, new GroupSteps(selection.values()))
                .map(problem -> CallSite.mistake(Type.Atom.BOOLEAN, problem))
                .toList();
        return Pending.of(keyed ? "aggregate" : "total", label -> {
            Step groups = group.above(input.plan(), label, mistakes.isEmpty() ? group.groupingSets() : List.of());
            Step kept = Filter.of(
                    label.helper(),
                    groups,
                    Plans.concat(having.stream().map(group::replaced).toList(), mistakes));
            return RowSteps.projected(label.helper(), kept, selection, group::replaced);
        });
    }

    static <T> ValOpt<T, PerRow> scalar(Relation input, Relation.Lambda<Expr<T, Total>> value) {
        Expression total = input.expression(value);
        GroupSteps group = new GroupSteps(List.of(total));
        Label label = Label.of("scalar", CallSite.here());
        Step plan = new Project(
                label.helper(),
                group.above(input.plan(), label, List.of()),
                List.of(Output.of("scalar", group.replaced(total))));
        return Kind.VAL.typed(new Expression.Subquery(plan, false), false);
    }

    /** {@code shown} has the keys and calls of the output row alone. */
    private Stream<String> mistakes(boolean keyed, GroupSteps shown) {
        boolean strayTotalOver = calls.keySet().stream()
                .anyMatch(call -> call.is(Aggregation.GROUPING)
                        && groupings.getOrDefault(call.argument(0), Grouping.KEY) == Grouping.KEY);
        return Stream.of(
                        keyed && keys.isEmpty()
                                ? "aggregate has no key(...); over all rows, of which there may be none, use total with ALL.sum and the like"
                                : "",
                        shown.keys.size() < keys.size()
                                ? "having uses a key(...) that the row is not grouped by; put that key into the row, or filter with where before the aggregate"
                                : "",
                        strayTotalOver ? "isTotalOver needs a value that is also a rollup(...) or cube(...) key" : "",
                        positions(Grouping.CUBE).size() > MOST_CUBE_KEYS
                                ? "a cube takes at most " + MOST_CUBE_KEYS + " keys"
                                : "")
                .filter(problem -> !problem.isEmpty());
    }

    private Step above(Step input, Label label, List<List<Integer>> sets) {
        return new Aggregate(label, input, List.copyOf(keys.values()), List.copyOf(calls.values()), sets);
    }

    private List<Integer> positions(Grouping grouping) {
        List<Expression> all = List.copyOf(keys.keySet());
        return IntStream.range(0, all.size())
                .filter(i -> groupings.get(all.get(i)) == grouping)
                .boxed()
                .toList();
    }

    private List<List<Integer>> groupingSets() {
        List<Integer> plain = positions(Grouping.KEY);
        List<Integer> rollup = positions(Grouping.ROLLUP);
        return plain.size() == keys.size()
                ? List.of()
                : IntStream.rangeClosed(0, rollup.size())
                        .boxed()
                        .flatMap(depth -> Sets.powerSet(new LinkedHashSet<>(positions(Grouping.CUBE))).stream()
                                .map(subset -> Stream.of(plain, rollup.subList(0, depth), subset)
                                        .flatMap(Collection::stream)
                                        .toList()))
                        .toList();
    }

    private Expression replaced(Expression expression) {
        Output computed = expression.is(Grouping.class)
                ? keys.get(expression.argument(0))
                : expression.is(Aggregation.class) ? calls.get(expression) : null;
        return computed != null ? computed.slot().ref() : expression.mapArguments(this::replaced);
    }
}
