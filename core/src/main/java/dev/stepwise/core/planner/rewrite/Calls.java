package dev.stepwise.core.planner.rewrite;

import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.expr.Expression;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The calls or values that a rewrite asks of a step which it is building, each once. */
final class Calls {
    private final Map<Expression, Output> outputs = new LinkedHashMap<>();

    /** The column that will hold the call's value. */
    Expression column(Expression call) {
        return outputs.computeIfAbsent(call, Output::of).slot().ref();
    }

    List<Output> outputs() {
        return List.copyOf(outputs.values());
    }
}
