package dev.stepwise.core.catalyst.sql;

import dev.stepwise.core.catalyst.Trees;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Frame;
import dev.stepwise.core.plan.expr.Ranking;
import dev.stepwise.core.plan.expr.WindowCall;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.schema.SparkTypes;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.CurrentRow$;
import org.apache.spark.sql.catalyst.expressions.DenseRank;
import org.apache.spark.sql.catalyst.expressions.Lag;
import org.apache.spark.sql.catalyst.expressions.Lead;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NTile;
import org.apache.spark.sql.catalyst.expressions.OffsetWindowFunction;
import org.apache.spark.sql.catalyst.expressions.PercentRank;
import org.apache.spark.sql.catalyst.expressions.RangeFrame$;
import org.apache.spark.sql.catalyst.expressions.Rank;
import org.apache.spark.sql.catalyst.expressions.RowFrame$;
import org.apache.spark.sql.catalyst.expressions.RowNumber;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.SpecifiedWindowFrame;
import org.apache.spark.sql.catalyst.expressions.UnboundedFollowing$;
import org.apache.spark.sql.catalyst.expressions.UnboundedPreceding$;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.expressions.WindowFrame;
import org.apache.spark.sql.catalyst.expressions.WindowFunction;
import org.apache.spark.sql.catalyst.expressions.WindowSpecDefinition;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.First;
import org.apache.spark.sql.catalyst.expressions.aggregate.Last;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/** Turns Spark's window expressions into the planner's calls, and back. */
final class WindowCalls {
    private static final Map<Class<?>, Ranking> RANKS = Map.of(
            RowNumber.class,
            Ranking.ROW_NUMBER,
            Rank.class,
            Ranking.RANK,
            DenseRank.class,
            Ranking.DENSE_RANK,
            PercentRank.class,
            Ranking.PERCENT_RANK);

    private WindowCalls() {}

    /** Empty where the planner has no call of the same meaning. */
    static Optional<WindowCall> read(WindowExpression call, ExpressionReader expressions) {
        var function = call.windowFunction();
        boolean ordered = call.windowSpec().orderSpec().nonEmpty();
        if (function instanceof AggregateExpression total) {
            return frame((SpecifiedWindowFrame) call.windowSpec().frameSpecification())
                    .filter(frame -> !total.isDistinct() && (ordered || frame.equals(Frame.WHOLE)))
                    .map(frame -> new WindowCall(expressions.call(total), ordered ? frame : Frame.DEFAULT));
        }
        // Spark numbers rows in no order to carry out a limit in a lateral subquery.
        return ranking(function, expressions)
                .filter(any -> ordered)
                .map(ranking -> new WindowCall(ranking, Frame.DEFAULT));
    }

    private static Optional<Expression> ranking(
            org.apache.spark.sql.catalyst.expressions.Expression function, ExpressionReader expressions) {
        Type type = SparkTypes.exact(function.dataType());
        if (function instanceof NTile tiles) {
            return Optional.of(Ranking.NTILE.of(type, expressions.read(tiles.buckets())));
        }
        if (function instanceof Lag || function instanceof Lead) {
            List<Expression> arguments = expressions.read(Trees.list(function.children()));
            return Optional.of((function instanceof Lag ? Ranking.LAG : Ranking.LEAD).of(type, arguments))
                    .filter(any -> !((OffsetWindowFunction) function).ignoreNulls()
                            && arguments.get(1) instanceof Expression.Literal);
        }
        return Optional.ofNullable(RANKS.get(function.getClass())).map(rank -> rank.of(type));
    }

    private static Optional<Frame> frame(SpecifiedWindowFrame frame) {
        List<DataType> types = Stream.of(frame.lower(), frame.upper())
                .filter(Literal.class::isInstance)
                .map(bound -> bound.dataType())
                .distinct()
                .toList();
        return offset(frame.lower())
                .flatMap(from -> offset(frame.upper())
                        .filter(any -> types.size() <= 1)
                        .map(to -> frame.frameType().equals(RowFrame$.MODULE$)
                                ? Frame.rows(from, to)
                                : !types.isEmpty()
                                        ? new Frame(Frame.Unit.RANGE, from, to, SparkTypes.exact(types.get(0)))
                                        : from == Frame.FIRST && to == 0
                                                ? Frame.DEFAULT
                                                : new Frame(Frame.Unit.RANGE, from, to)));
    }

    private static Optional<Long> offset(org.apache.spark.sql.catalyst.expressions.Expression bound) {
        if (bound instanceof Literal literal) {
            return Optional.ofNullable(literal.value())
                    .filter(value -> value instanceof Integer || value instanceof Long)
                    .map(value -> ((Number) value).longValue())
                    .filter(offset -> offset != Frame.FIRST && offset != Frame.LAST);
        }
        return Optional.ofNullable(Map.of(
                        UnboundedPreceding$.MODULE$,
                        Frame.FIRST,
                        CurrentRow$.MODULE$,
                        0L,
                        UnboundedFollowing$.MODULE$,
                        Frame.LAST)
                .get(bound));
    }

    /** Its window has only the frame, and {@link Nodes#over} adds the rest. */
    static WindowExpression write(WindowCall call, List<SortOrder> order, ExpressionWriter expressions) {
        var function = ((Expression.Apply) call.function()).operator() instanceof Ranking ranking
                ? ranking(ranking, expressions.write(call.function().arguments()), order)
                : expressions.write(call.function());
        Frame frame = !call.frame().equals(Frame.DEFAULT)
                ? call.frame()
                : order.isEmpty() ? Frame.WHOLE : new Frame(Frame.Unit.RANGE, Frame.FIRST, 0);
        return new WindowExpression(
                function,
                new WindowSpecDefinition(
                        Trees.seq(List.of()),
                        Trees.seq(List.of()),
                        function instanceof WindowFunction own ? own.frame() : frame(frame)));
    }

    private static org.apache.spark.sql.catalyst.expressions.Expression ranking(
            Ranking ranking,
            List<org.apache.spark.sql.catalyst.expressions.Expression> arguments,
            List<SortOrder> order) {
        var rankedBy = Trees.seq(order.stream().map(SortOrder::child).toList());
        return switch (ranking) {
            case ROW_NUMBER -> new RowNumber();
            case RANK -> new Rank(rankedBy);
            case DENSE_RANK -> new DenseRank(rankedBy);
            case PERCENT_RANK -> new PercentRank(rankedBy);
            case NTILE -> new NTile(arguments.get(0));
            case LAG -> new Lag(arguments.get(0), arguments.get(1), arguments.get(2));
            case LEAD -> new Lead(arguments.get(0), arguments.get(1), arguments.get(2));
            case FIRST_VALUE -> new First(arguments.get(0), false).toAggregateExpression();
            case LAST_VALUE -> new Last(arguments.get(0), false).toAggregateExpression();
        };
    }

    private static WindowFrame frame(Frame frame) {
        boolean rows = frame.unit() == Frame.Unit.ROWS;
        DataType type = rows ? DataTypes.IntegerType : SparkTypes.of(frame.offsets());
        return new SpecifiedWindowFrame(
                rows ? RowFrame$.MODULE$ : RangeFrame$.MODULE$, bound(frame.from(), type), bound(frame.to(), type));
    }

    private static org.apache.spark.sql.catalyst.expressions.Expression bound(long offset, DataType type) {
        return offset == Frame.FIRST
                ? UnboundedPreceding$.MODULE$
                : offset == Frame.LAST
                        ? UnboundedFollowing$.MODULE$
                        : offset == 0
                                ? CurrentRow$.MODULE$
                                : new Literal(
                                        type.defaultSize() == Integer.BYTES
                                                ? (Object) Math.toIntExact(offset)
                                                : (Object) offset,
                                        type);
    }
}
