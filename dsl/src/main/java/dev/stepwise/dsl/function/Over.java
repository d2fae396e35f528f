package dev.stepwise.dsl.function;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Frame;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.plan.expr.SortKey;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A window's keys, order and frame. For Stepwise's own use. */
public record Over(List<Expression> partition, List<SortKey> order, Frame frame) {

    Expression mark(Expression call) {
        return new Operator.Over(order.stream().map(SortKey::direction).toList(), frame)
                .of(
                        call.type(),
                        Stream.of(
                                        List.of(call),
                                        partition,
                                        order.stream().map(SortKey::value).toList())
                                .flatMap(List::stream)
                                .toList());
    }

    /** The window of a marked call. */
    public static Over of(Expression marked) {
        Operator.Over over = (Operator.Over) ((Expression.Apply) marked).operator();
        int firstSortKey = marked.arguments().size() - over.directions().size();
        return new Over(
                marked.arguments().subList(1, firstSortKey),
                IntStream.range(0, over.directions().size())
                        .mapToObj(i -> new SortKey(
                                marked.argument(firstSortKey + i),
                                over.directions().get(i)))
                        .toList(),
                over.frame());
    }
}
