package dev.stepwise.core.compile;

import com.google.common.collect.Lists;
import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Windowing;
import dev.stepwise.core.plan.expr.Aggregation;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Frame;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.plan.expr.SortKey;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.session.Scala;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.expressions.WindowSpec;
import org.apache.spark.sql.functions;

/** Compiles aggregates and windows. */
record Groupings(SlotNames names, Optional<StepTag> tag, ExpressionCompiler expressions) {
    Dataset<Row> aggregate(Aggregate step, Dataset<Row> input) {
        boolean plain = step.groupingSets().isEmpty();
        List<Output> computed = step.keys().stream()
                .filter(key -> !plain || !(key.value() instanceof Expression.Ref))
                .toList();

        Dataset<Row> keyed = new Tagging(names, expressions)
                .tagged(input, step.input(), tag, step.shuffleColumns(step.calls()), computed);
        Column[] keys = step.keys().stream()
                .map(key -> computed.contains(key)
                        ? names.column(key.slot())
                        : expressions.compile(key.value()).as(names.name(key.slot())))
                .toArray(Column[]::new);
        Column[] calls = step.calls().stream()
                .map(call -> (call.value().is(Aggregation.GROUPING)
                                ? functions.grouping(keys[
                                        Output.values(step.keys())
                                                .indexOf(call.value().argument(0))])
                                : call.value().is(Aggregation.GROUPING_SET)
                                        ? position(step)
                                        : expressions.call(call.value(), column -> column))
                        .as(names.name(call.slot())))
                .toArray(Column[]::new);
        // Spark wants at least one call, and prunes this one.
        Column spare = functions.count(functions.lit(1)).as(names.name(new Slot("spare", Type.Atom.LONG)));
        if (keys.length == 0) {
            return keyed.select(Lists.asList(spare, calls).toArray(Column[]::new));
        }
        if (plain) {
            return keyed.groupBy(keys).agg(spare, calls);
        }
        return keyed.groupingSets(
                        Scala.seq(step.groupingSets().stream()
                                .map(set ->
                                        Scala.seq(set.stream().map(i -> keys[i]).toList()))
                                .toList()),
                        keys)
                .agg(spare, calls);
    }

    /** Of a row's grouping set, where no two sets are equal. Spark's id has a bit for each key that the set lacks, the first key's highest. */
    private static Column position(Aggregate step) {
        int keys = step.keys().size();
        Column position = functions.lit(0);
        for (int i = 1; i < step.groupingSets().size(); i++) {
            long id = (1L << keys)
                    - 1
                    - step.groupingSets().get(i).stream()
                            .mapToLong(key -> 1L << (keys - 1 - key))
                            .sum();
            position = functions.when(functions.grouping_id().equalTo(id), i).otherwise(position);
        }
        return position;
    }

    Dataset<Row> window(Windowing step, Dataset<Row> input) {
        List<Output> computed = step.partition().stream()
                .filter(key -> !(key instanceof Expression.Ref))
                .map(Output::of)
                .toList();
        List<Expression> bare = step.partition().stream()
                .filter(Expression.Ref.class::isInstance)
                .toList();
        Dataset<Row> keyed =
                new Tagging(names, expressions).tagged(input, step.input(), tag, Expressions.slots(bare), computed);
        WindowSpec ordered = Window.partitionBy(Stream.concat(
                                expressions.compile(bare).stream(),
                                Output.slots(computed).stream().map(names::column))
                        .toArray(Column[]::new))
                .orderBy(expressions.order(
                        step.frame().unit() == Frame.Unit.RANGE
                                ? step.order().stream().map(SortKey::asNumber).toList()
                                : step.order()));

        return keyed.select(Stream.concat(
                        step.input().output().stream().map(names::column),
                        step.calls().stream()
                                .map(call -> expressions
                                        .call(
                                                step.call(call).function(),
                                                column -> column.over(framed(
                                                        ordered, step.call(call).frame())))
                                        .as(names.name(call.slot()))))
                .toArray(Column[]::new));
    }

    private static WindowSpec framed(WindowSpec window, Frame frame) {
        return switch (frame.unit()) {
            case DEFAULT -> window;
            case OF_EACH_CALL -> throw new IllegalArgumentException("a Dataset keeps such a window as a boundary");
            case ROWS -> window.rowsBetween(frame.from(), frame.to());
            case RANGE -> window.rangeBetween(frame.from(), frame.to());
        };
    }
}
