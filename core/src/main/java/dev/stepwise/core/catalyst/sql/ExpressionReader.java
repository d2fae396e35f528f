package dev.stepwise.core.catalyst.sql;

import dev.stepwise.core.catalyst.ExpressionTraits;
import dev.stepwise.core.catalyst.Trees;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Aggregation;
import dev.stepwise.core.plan.expr.Determinism;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.expr.SortKey;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.schema.SparkTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Like;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.ScalarSubquery;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Restates Catalyst's expressions for the planner. The few operators that it reasons about become its own, where those mean exactly the
 * same, and all else is kept as Spark has it.
 */
final class ExpressionReader {
    static final Map<String, Scalar> TESTS = Map.ofEntries(
            Map.entry("EqualTo", Scalar.EQ),
            Map.entry("EqualNullSafe", Scalar.EQ_NULL_SAFE),
            Map.entry("LessThan", Scalar.LT),
            Map.entry("LessThanOrEqual", Scalar.LE),
            Map.entry("GreaterThan", Scalar.GT),
            Map.entry("GreaterThanOrEqual", Scalar.GE),
            Map.entry("And", Scalar.AND),
            Map.entry("Or", Scalar.OR),
            Map.entry("Not", Scalar.NOT),
            Map.entry("IsNull", Scalar.IS_NULL),
            Map.entry("IsNotNull", Scalar.IS_NOT_NULL));

    /** The aggregates whose value does not depend on the order of their rows, but for the last bits of a float. */
    private static final Pattern UNORDERED = Pattern.compile(
            "Count|Sum|Average|Min|Max|HyperLogLogPlusPlus|(Stddev|Variance)(Samp|Pop)|Corr|Cov(Sample|Population)|Bit(And|Or|Xor)Agg");

    /** What the parts of an expression that come from below are to the planner. */
    interface Scope {
        Optional<Expression> find(org.apache.spark.sql.catalyst.expressions.Expression part);
    }

    private final Scope scope;
    private final Function<LogicalPlan, Step> subqueries;

    ExpressionReader(Scope scope, Function<LogicalPlan, Step> subqueries) {
        this.scope = scope;
        this.subqueries = subqueries;
    }

    /** The same reader for another scope. */
    ExpressionReader in(Scope other) {
        return new ExpressionReader(other, subqueries);
    }

    Expression read(org.apache.spark.sql.catalyst.expressions.Expression value) {
        return argument(value)
                .or(() -> literal(value))
                .or(() -> test(value))
                .orElseGet(() -> kept(value, Determinism.CERTAIN));
    }

    List<Expression> read(List<? extends org.apache.spark.sql.catalyst.expressions.Expression> values) {
        return values.stream().map(this::read).toList();
    }

    SortKey read(SortOrder order) {
        return new SortKey(
                read(order.child()),
                new SortKey.Direction(order.isAscending(), order.nullOrdering().equals(NullsFirst$.MODULE$)));
    }

    private Optional<Expression> argument(org.apache.spark.sql.catalyst.expressions.Expression value) {
        Optional<Expression> found = scope.find(value);
        if (found.isEmpty() && value instanceof Attribute) {
            throw new Unreadable();
        }
        return found.or(() ->
                value instanceof ScalarSubquery subquery && subquery.children().isEmpty()
                        ? Optional.of(new Expression.Subquery(subqueries.apply(subquery.plan()), false))
                        : Optional.empty());
    }

    private static Optional<Expression> literal(org.apache.spark.sql.catalyst.expressions.Expression value) {
        if (!(value instanceof Literal literal)) {
            return Optional.empty();
        }
        Type type = SparkTypes.exact(value.dataType());
        Object plain = type == Type.Atom.BOOLEAN
                ? literal.value()
                : (type == Type.Atom.INT || type == Type.Atom.LONG) && literal.value() instanceof Number number
                        ? (Object) number.longValue()
                        : type == Type.Atom.STRING && literal.value() instanceof UTF8String text && text.isValid()
                                ? text.toString()
                                : null;
        return Optional.ofNullable(plain).map(constant -> new Expression.Literal(constant, type));
    }

    private Optional<Expression> test(org.apache.spark.sql.catalyst.expressions.Expression value) {
        boolean like = value instanceof Like match
                && match.escapeChar() == '\\'
                && match.right() instanceof Literal
                && match.children().forall(text -> text.dataType().equals(DataTypes.StringType));
        return Optional.ofNullable(like ? Scalar.LIKE : TESTS.get(value.nodeName()))
                .filter(any -> value.getClass().getPackage().equals(Like.class.getPackage()))
                .map(operator -> operator.of(Type.Atom.BOOLEAN, read(Trees.list(value.children()))));
    }

    /** A call of an aggregate step, or over whole partitions of a window. */
    Expression call(AggregateExpression call) {
        AggregateFunction function = call.aggregateFunction();
        return aggregation(call)
                .map(known -> known.of(
                        SparkTypes.exact(call.dataType()),
                        known == Aggregation.COUNT
                                        && function.children().head() instanceof Literal one
                                        && one.value() != null
                                ? List.of()
                                : read(Trees.list(function.children()))))
                .orElseGet(() -> kept(
                        call,
                        UNORDERED.matcher(function.nodeName()).matches() ? Determinism.CERTAIN : Determinism.CLAIMED));
    }

    /** The planner's sums fail where they overflow. With ANSI off, Spark's give null for decimals and wrap around for integers. */
    private static Optional<Aggregation> aggregation(AggregateExpression call) {
        AggregateFunction function = call.aggregateFunction();
        if (call.filter().isDefined() || function.children().size() != 1) {
            return Optional.empty();
        }
        if (function instanceof org.apache.spark.sql.catalyst.expressions.aggregate.Count) {
            return Optional.of(call.isDistinct() ? Aggregation.COUNT_DISTINCT : Aggregation.COUNT);
        }
        Type type = SparkTypes.exact(call.dataType());
        if (call.isDistinct() || type.isNested()) {
            return Optional.empty();
        }
        if (function instanceof Min || function instanceof Max) {
            return Optional.of(function instanceof Min ? Aggregation.MIN : Aggregation.MAX);
        }
        // One in a view keeps the options under which the view was made.
        boolean strict = SQLConf.get().ansiEnabled() || type.isFloating();
        if (function instanceof Sum sum && sum.equals(new Sum(sum.child()))) {
            return strict
                    ? Optional.of(Aggregation.SUM)
                    : Optional.of(Aggregation.TRY_SUM).filter(any -> type instanceof Type.Decimal);
        }
        return Optional.of(Aggregation.AVG)
                .filter(any ->
                        strict && function instanceof Average average && average.equals(new Average(average.child())));
    }

    /** As Spark has it, and at most as deterministic as given. */
    Expression kept(org.apache.spark.sql.catalyst.expressions.Expression value, Determinism atMost) {
        List<Expression> arguments = new ArrayList<>();
        var body = Trees.withChildren(value, child -> withHoles(child, arguments));
        Template template = new Template(body);
        return new Operator.OfSpark(
                        template,
                        template.shape(),
                        ExpressionTraits.canFail(body),
                        ExpressionTraits.determinism(body).and(atMost))
                .of(SparkTypes.exact(value.dataType()), arguments);
    }

    private org.apache.spark.sql.catalyst.expressions.Expression withHoles(
            org.apache.spark.sql.catalyst.expressions.Expression value, List<Expression> arguments) {
        Optional<Expression> argument = argument(value);
        if (argument.isEmpty()) {
            return Trees.withChildren(value, child -> withHoles(child, arguments));
        }
        if (!arguments.contains(argument.get())) {
            arguments.add(argument.get());
        }
        return Template.hole(arguments.indexOf(argument.get()), value);
    }
}
