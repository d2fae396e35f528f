package dev.stepwise.core.history;

import com.google.common.collect.Lists;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Reuse;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.Windowing;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.plan.type.Field;
import dev.stepwise.core.plan.type.TableSpec;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The columns of a query's tables that its joins and windows match rows by. */
final class MatchedColumns {
    private record TableColumn(TableSpec table, Field field) {}

    private final Set<TableColumn> columns = new HashSet<>();

    MatchedColumns(Step plan) {
        Set<Slot> keys = new HashSet<>();
        for (Step step : Lists.reverse(Plans.steps(plan))) {
            if (step instanceof Join join) {
                join.keyPairs().forEach(pair -> keys.addAll(pair.conjunct().slots()));
            } else if (step instanceof Windowing window) {
                keys.addAll(Expressions.slots(window.partition()));
            } else if (step instanceof Scan scan) {
                scan.output().stream()
                        .filter(keys::contains)
                        .forEach(slot -> columns.add(new TableColumn(scan.table(), scan.field(slot))));
            }
            for (Step child : step instanceof Reuse ? step.children() : step.inputs()) {
                step.definitionsIn(child)
                        .forEach((slot, value) -> keys.addAll(keys.contains(slot) ? value.slots() : Set.of()));
            }
        }
    }

    boolean include(Scan scan, List<Expression> key) {
        return Expressions.slots(key).stream()
                .allMatch(slot -> columns.contains(new TableColumn(scan.table(), scan.field(slot))));
    }
}
