package dev.stepwise.core.catalyst.sql;

import dev.stepwise.core.catalyst.Trees;
import dev.stepwise.core.plan.Label;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Windowing;
import dev.stepwise.core.plan.expr.Determinism;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Frame;
import dev.stepwise.core.plan.expr.Slot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.plans.logical.Window;

/** Restates one of Spark's windows. Its calls become the planner's own where they all can, for its rules to work on. */
final class WindowReader {
    private WindowReader() {}

    static ReadRows read(Window node, Label label, ReadRows input, ExpressionReader expressions) {
        // Spark may list a column of the input here too.
        List<NamedExpression> columns = Trees.list(node.windowExpressions()).stream()
                .filter(column -> !(column instanceof Attribute))
                .toList();
        var values = columns.stream().map(AggregateReader::unaliased).toList();
        List<Expression> known = values.stream()
                .flatMap(value -> value instanceof WindowExpression call
                        ? WindowCalls.read(call, expressions).stream()
                        : Stream.empty())
                .map(call -> call.in(Frame.DEFAULT))
                .toList();
        boolean allKnown = known.size() == values.size();

        Map<ExprId, Slot> slots = new HashMap<>(input.slots());
        List<Output> calls = new ArrayList<>();
        for (int i = 0; i < columns.size(); i++) {
            // Rows that tie come in no fixed order, so a second computation may give other values.
            Expression call = allKnown
                    ? known.get(i)
                    : expressions.kept(Nodes.over(values.get(i), List.of(), List.of()), Determinism.CLAIMED);
            calls.add(Output.of(columns.get(i).name(), call));
            slots.put(columns.get(i).exprId(), calls.get(i).slot());
        }
        return new ReadRows(
                new Windowing(
                        label,
                        input.step(),
                        expressions.read(Trees.list(node.partitionSpec())),
                        Trees.list(node.orderSpec()).stream()
                                .map(expressions::read)
                                .toList(),
                        allKnown ? Frame.DEFAULT : Frame.OF_EACH_CALL,
                        List.copyOf(calls)),
                slots);
    }
}
