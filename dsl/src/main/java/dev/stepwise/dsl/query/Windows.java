package dev.stepwise.dsl.query;

import dev.stepwise.core.plan.Label;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.Windowing;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.dsl.function.Over;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Takes the window calls out of some expressions, into one step for each window. */
final class Windows {
    private final Map<Expression, Slot> calls = new LinkedHashMap<>();

    Windows(List<Expression> expressions) {
        expressions.stream()
                .flatMap(Expression::nodes)
                .filter(node -> node.is(Operator.Over.class))
                .forEach(call -> calls.putIfAbsent(call, new Slot("window", call.type())));
    }

    boolean isEmpty() {
        return calls.isEmpty();
    }

    Step above(Step input, Label label) {
        Map<Over, List<Output>> byWindow = new LinkedHashMap<>();
        calls.forEach((call, slot) -> byWindow.computeIfAbsent(Over.of(call), over -> new ArrayList<>())
                .add(new Output(slot, call.argument(0))));
        Step plan = input;
        for (Map.Entry<Over, List<Output>> window : byWindow.entrySet()) {
            Over over = window.getKey();
            plan = new Windowing(
                    label, plan, over.partition(), over.order(), over.frame(), List.copyOf(window.getValue()));
        }
        return plan;
    }

    Expression replaced(Expression expression) {
        Slot slot = expression.is(Operator.Over.class) ? calls.get(expression) : null;
        return slot != null ? slot.ref() : expression.mapArguments(this::replaced);
    }
}
