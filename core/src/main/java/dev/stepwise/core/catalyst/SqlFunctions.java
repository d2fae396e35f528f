package dev.stepwise.core.catalyst;

import dev.stepwise.core.catalyst.reader.Template;
import dev.stepwise.core.operator.Attempted;
import dev.stepwise.core.operator.IntegerTotal;
import dev.stepwise.core.operator.JsonPaths;
import dev.stepwise.core.operator.StaticCall;
import dev.stepwise.core.plan.BloomSemiJoin;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.session.Scala;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.catalyst.expressions.UnixDate;
import org.apache.spark.sql.catalyst.expressions.UnixMicros;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import scala.Option;
import scala.Tuple3;

/** Gives names to the operators that compiled plans use and that Spark's public API lacks. */
public final class SqlFunctions {
    private SqlFunctions() {}

    static void register(SparkSessionExtensions extensions) {
        register(extensions, BloomSemiJoin.TEST, StaticCall::mightContain);
        register(extensions, Template.FUNCTION, Template::call);
        register(extensions, Operator.JsonFields.FUNCTION, JsonPaths::of);
        register(extensions, Operator.Position.FUNCTION, a -> position(a.get(0)));
        register(extensions, Operator.Attempt.FUNCTION, a -> Attempted.orElse(a.get(0), a.get(1)));
        register(
                extensions,
                Operator.InIntegers.FUNCTION,
                a -> new IntegerTotal(
                        a.get(0),
                        (Boolean) a.get(1).eval(null),
                        a.get(2).eval(null).toString(),
                        IntegerTotal.Checks.RESULT));
    }

    private static Expression position(Expression value) {
        DataType type = value.dataType();
        return cast(
                type.equals(DataTypes.DateType)
                        ? new UnixDate(value)
                        : type.equals(DataTypes.TimestampType) || type.equals(DataTypes.TimestampNTZType)
                                ? new UnixMicros(cast(value, DataTypes.TimestampType))
                                : value,
                DataTypes.DoubleType);
    }

    private static Expression cast(Expression value, DataType type) {
        return value.dataType().equals(type) ? value : new Cast(value, type, Option.apply("UTC"), EvalMode.LEGACY());
    }

    private static void register(
            SparkSessionExtensions extensions, String name, Function<List<Expression>, Expression> builder) {
        extensions.injectFunction(new Tuple3<>(
                new FunctionIdentifier(name),
                new ExpressionInfo(SqlFunctions.class.getName(), name),
                arguments -> builder.apply(Scala.list(arguments))));
    }
}
