package dev.stepwise.core.tosql;

import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.expr.Aggregation;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.tosql.Select.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;

/** Adds a {@code GROUP BY} clause. */
final class Aggregates {
    private Aggregates() {}

    /** Whether {@code DISTINCT} can say it, which takes no maps. */
    static boolean isDistinct(Aggregate step) {
        return step.calls().isEmpty()
                && step.groupingSets().isEmpty()
                && step.keys().stream().noneMatch(key -> key.slot().type().isNested());
    }

    static Select grouped(Aggregate step, Select input) {
        Select rows = input.endsAtWhere() && Inlining.isPossible(input, step.expressions()) ? input : input.nested();
        Map<Slot, Expression> inlined = rows.definitions();
        List<Expression> keys = Output.values(step.keys()).stream()
                .map(key -> key.substitute(inlined))
                .toList();
        if (canGroupBy(keys, step)) {
            return grouped(step, rows, keys);
        }
        List<Column> computed = step.keys().stream()
                .map(key -> Column.unnamed(key.slot().twin(), key.value().substitute(inlined)))
                .toList();
        Select keyed = rows.withColumns(Plans.concat(computed, rows.columns())).nested();
        return grouped(step, keyed, keyed.values().subList(0, keys.size()));
    }

    /**
     * SQL finds a key in the select list by its text. That fails for a subquery and for an integer, which it takes for a position. Grouping sets
     * would also set to null whatever else has a key's text.
     */
    private static boolean canGroupBy(List<Expression> keys, Aggregate step) {
        return step.groupingSets().isEmpty()
                ? keys.stream().allMatch(key -> key.subqueries().isEmpty() && !(key instanceof Expression.Literal))
                : keys.stream().allMatch(Expression.Ref.class::isInstance)
                        && Set.copyOf(keys).size() == keys.size();
    }

    private static Select grouped(Aggregate step, Select rows, List<Expression> values) {
        Map<Slot, Expression> definitions = rows.definitions();
        List<Expression> keys = values.stream()
                .map(key -> Operator.Grouping.KEY.of(key.type(), key))
                .toList();
        List<Column> columns = new ArrayList<>();
        for (int i = 0; i < keys.size(); i++) {
            Output key = step.keys().get(i);
            columns.add(
                    key.value() instanceof Expression.Ref
                            ? Column.of(key.slot(), keys.get(i))
                            : Column.unnamed(key.slot(), keys.get(i)));
        }
        for (Output call : step.calls()) {
            columns.add(Column.unnamed(
                    call.slot(),
                    call.value().is(Aggregation.GROUPING)
                            ? call.value()
                                    .mapArguments(key ->
                                            keys.get(Output.values(step.keys()).indexOf(key)))
                            : call.value().substitute(definitions)));
        }
        return new Select(
                rows.sources(),
                rows.where(),
                Optional.of(new Select.Groups(keys, step.groupingSets(), List.of())),
                List.copyOf(columns),
                List.of(),
                OptionalInt.empty());
    }
}
