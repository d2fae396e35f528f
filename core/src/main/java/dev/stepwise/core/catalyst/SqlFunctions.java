package dev.stepwise.core.catalyst;

import dev.stepwise.core.catalyst.operator.IntegerTotal;
import dev.stepwise.core.catalyst.operator.StaticCall;
import dev.stepwise.core.catalyst.sql.Template;
import dev.stepwise.core.compile.BlockedBloomFilter;
import dev.stepwise.core.plan.BloomSemiJoin;
import dev.stepwise.core.plan.expr.Operator;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.types.DataTypes;
import scala.Tuple3;

/** Gives names to the operators that compiled plans use and that Spark's public API lacks. */
public final class SqlFunctions {
    private SqlFunctions() {}

    static void register(SparkSessionExtensions extensions) {

        register(extensions, BloomSemiJoin.TEST, SqlFunctions::mightContain);
        register(extensions, Template.FUNCTION, Template::call);
        register(
                extensions,
                Operator.InIntegers.FUNCTION,
                a -> new IntegerTotal(
                        a.get(0),
                        (Boolean) a.get(1).eval(null),
                        a.get(2).eval(null).toString()));
    }

    /** Of a Bloom filter and a key. */
    public static Expression mightContain(List<Expression> arguments) {
        return StaticCall.of(BlockedBloomFilter.class, "mightContain", DataTypes.BooleanType, arguments);
    }

    private static void register(
            SparkSessionExtensions extensions, String name, Function<List<Expression>, Expression> builder) {
        extensions.injectFunction(new Tuple3<>(
                new FunctionIdentifier(name),
                new ExpressionInfo(SqlFunctions.class.getName(), name),
                arguments -> builder.apply(Trees.list(arguments))));
    }
}
