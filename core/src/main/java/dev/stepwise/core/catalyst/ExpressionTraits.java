package dev.stepwise.core.catalyst;

import dev.stepwise.core.plan.expr.Determinism;
import dev.stepwise.core.plan.expr.Scalar;
import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.BinaryArithmetic;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Multiply;
import org.apache.spark.sql.catalyst.expressions.NonSQLExpression;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.RangeFrame$;
import org.apache.spark.sql.catalyst.expressions.SpecifiedWindowFrame;
import org.apache.spark.sql.catalyst.expressions.Subtract;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.NumericType;

/** Whether one of Catalyst's expressions can fail, and how far its value follows from its row. What is not known to be harmless is not. */
public final class ExpressionTraits {
    private static final Pattern UNFAILING = Pattern.compile(String.join(
            "|",
            "Alias|AttributeReference|Literal|KnownNotNull|KnownNullable|KnownFloatingPointNormalized|NormalizeNaNAndZero",
            "If|CaseWhen|Coalesce|Greatest|Least|NaNvl|IsNaN|AtLeastNNonNulls|And|Or|Not|IsNull|IsNotNull",
            "EqualTo|EqualNullSafe|LessThan|LessThanOrEqual|GreaterThan|GreaterThanOrEqual|In|InSet",
            "Concat|ConcatWs|Lower|Upper|StringTrim|StringTrimLeft|StringTrimRight|Substring|Length|StringReplace|StringInstr",
            "StartsWith|EndsWith|Contains|Md5|Murmur3Hash|XxHash64",
            "Year|Quarter|Month|DayOfMonth|DayOfWeek|WeekDay|DayOfYear|WeekOfYear|Hour|Minute|Second|DateDiff|UnixDate|LastDay",
            "Sqrt|Pow|Exp|Log|Rint|ShiftLeft|ShiftRight|BitwiseAnd|BitwiseOr|BitwiseXor|UnscaledValue",
            "GetStructField|GetArrayStructFields|CreateNamedStruct|CreateArray|Size|ArrayContains",
            "AggregateExpression|Count|Min|Max|First|Last|HyperLogLogPlusPlus|StddevSamp|StddevPop|VarianceSamp|VariancePop",
            "WindowExpression|WindowSpecDefinition|Unbounded(Preced|Follow)ing.?|CurrentRow.?",
            "RowNumber|Rank|DenseRank|Lag|Lead"));

    private static final Pattern REGULAR_EXPRESSIONS = Pattern.compile("RLike|RegExp.*|StringSplit");

    private ExpressionTraits() {}

    public static boolean canFail(Expression value) {
        return value.exists(ExpressionTraits::failsByItself);
    }

    private static boolean failsByItself(Expression node) {
        if (!isSparks(node.getClass())) {
            return true;
        }
        if (node instanceof Cast cast) {
            DataType from = cast.child().dataType();
            DataType to = cast.dataType();
            // The farthest days have more microseconds than a long holds.
            return !(Cast.canUpCast(from, to) && (!from.equals(DataTypes.DateType) || to.equals(DataTypes.StringType)))
                    && !(from instanceof NumericType
                            && to instanceof NumericType
                            && (isFloating(to) || !cast.ansiEnabled()));
        }
        if (node instanceof BinaryArithmetic operation
                && operation.dataType() instanceof NumericType type
                && !UNFAILING.matcher(node.nodeName()).matches()) {
            // Floats do not overflow, and neither do decimals whose type was not cut to 38 digits.
            boolean fits = isFloating(type)
                    || node.nodeName().matches("Remainder|Pmod")
                    || (type instanceof DecimalType decimal && decimal.precision() < DecimalType.MAX_PRECISION());
            boolean mayDivideByZero = !(node instanceof Add || node instanceof Subtract || node instanceof Multiply)
                    && !isNonZero(operation.right());
            return operation.failOnError() && (!fits || mayDivideByZero);
        }
        if (node instanceof SpecifiedWindowFrame frame) {
            // A range's offset is added to the value by which the rows are ordered.
            return frame.isValueBound() && frame.frameType().equals(RangeFrame$.MODULE$);
        }
        return !UNFAILING.matcher(node.nodeName()).matches()
                && !(node.nodeName().matches("Sum|Average|Abs|UnaryMinus") && isFloating(node.dataType()));
    }

    private static boolean isFloating(DataType type) {
        return type instanceof DoubleType || type instanceof FloatType;
    }

    private static boolean isNonZero(Expression value) {
        return value instanceof Literal literal
                && PlainValues.toPlain(literal.value()) instanceof Number number
                && number.doubleValue() != 0;
    }

    public static Determinism determinism(Expression value) {
        return !value.deterministic()
                ? Determinism.NONE
                : value.exists(node -> isUnknown(node) || backtracks(node)) ? Determinism.CLAIMED : Determinism.CERTAIN;
    }

    /** Whether it is a subquery, or code that is not Spark's own. */
    public static boolean isUnknown(Expression node) {
        return node instanceof StaticInvoke call
                ? !isSparks(call.staticObject())
                : node instanceof UserDefinedExpression
                        || node instanceof NonSQLExpression
                        || node instanceof PlanExpression
                        || !isSparks(node.getClass());
    }

    private static boolean isSparks(Class<?> type) {
        return type.getName().startsWith("org.apache.spark.sql.catalyst.");
    }

    /** The pre-pass could not stop such a match, so it must not take it for a built-in function. */
    private static boolean backtracks(Expression node) {
        return REGULAR_EXPRESSIONS.matcher(node.nodeName()).matches()
                && !(node.children().apply(1) instanceof Literal pattern
                        && !Scalar.backtracks(String.valueOf(pattern.value())));
    }
}
