package dev.stepwise.core.compile;

import dev.stepwise.core.QueryException;
import dev.stepwise.core.log.Messages;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.plan.type.NumberTypes;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.schema.Binder;
import dev.stepwise.core.schema.ColumnNames;
import dev.stepwise.core.schema.SparkTypes;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** The user's own Spark columns inside an expression, checked against the types that they are declared to have. */
public final class SparkColumns {
    private SparkColumns() {}

    /** {@code over} attaches the window, if there is one. */
    static Column compile(
            SparkSession spark,
            Operator.SparkColumn user,
            Expression call,
            List<Column> arguments,
            UnaryOperator<Column> over) {
        DataType actual = analysed(spark, user, call).schema().fields()[1].dataType();
        Type declared = call.type();
        Column value = over.apply(applied(user, arguments));
        if (declared.isNested() || declared instanceof Type.Uuid) {
            return Binder.bind(value, actual, declared, user.site() + ": the Spark column");
        }
        Type found = SparkTypes.flat(actual)
                .filter(type -> NumberTypes.holds(declared, type)
                        || actual.equals(SparkTypes.of(declared))
                        || (type instanceof Type.Decimal && declared instanceof Type.Decimal))
                .orElseThrow(() -> new QueryException(user.site() + ": the Spark column is " + actual.simpleString()
                        + " but is declared " + declared));
        return Conversions.fit(value, found, declared, "the Spark column at " + user.site());
    }

    /** The column over its arguments alone, after a plain column that an aggregate would conflict with. */
    public static Dataset<Row> analysed(SparkSession spark, Operator.SparkColumn user, Expression call) {
        String[] names = ColumnNames.positional(call.arguments().size());
        StructType schema = new StructType().add("plain", DataTypes.LongType);
        for (int i = 0; i < names.length; i++) {
            schema = schema.add(names[i], SparkTypes.of(call.argument(i).type()));
        }
        try {
            Column column =
                    applied(user, Arrays.stream(names).map(functions::col).toList());
            Column plain = functions.col("plain");
            Dataset<Row> empty = spark.createDataFrame(List.<Row>of(), schema);
            Dataset<Row> both = switch (user.reads()) {
                case ROW -> {
                    // Generators and window functions are refused in a filter, as they must be here.
                    empty.where(column.isNull());
                    yield empty.select(plain, column);
                }
                case GROUP -> empty.groupBy(plain).agg(column);
                case WINDOW -> empty.select(plain, column.over(Window.orderBy(plain)));
            };
            // A Connect session analyses only when it is asked for the schema.
            both.schema();
            return both;
        } catch (Exception e) {
            String wanted = switch (user.reads()) {
                case ROW -> "a function of one row's arguments";
                case GROUP -> "an aggregate of its arguments";
                case WINDOW -> "one aggregate or window function of its arguments";
            };
            throw new QueryException(
                    user.site() + ": the Spark column is not " + wanted + ": " + Messages.firstLine(e), e);
        }
    }

    @SuppressWarnings("unchecked")
    private static Column applied(Operator.SparkColumn user, List<Column> arguments) {
        return ((Function<List<Column>, Column>) user.function()).apply(arguments);
    }
}
