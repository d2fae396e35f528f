package dev.stepwise.core.catalyst.reader;

import dev.stepwise.core.plan.expr.Difference;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.spark.Trees;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Abs;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.DateDiff;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetJsonObject;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedLambdaVariable;
import org.apache.spark.sql.catalyst.expressions.Sequence;
import org.apache.spark.sql.catalyst.expressions.Size;
import org.apache.spark.sql.catalyst.expressions.StringSplit;
import org.apache.spark.sql.catalyst.expressions.Subtract;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.First;
import org.apache.spark.sql.catalyst.expressions.aggregate.Last;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.unsafe.types.UTF8String;

/** Takes apart the few of Spark's expressions whose arithmetic the planner goes by. */
record Formulas(ExpressionReader parts) {
    private static final Pattern PLAIN_NAMES = Pattern.compile("\\$(\\.[\\p{L}\\p{N}_@:-]++){1,32}");

    Optional<Difference> difference(Expression value) {
        if (value instanceof Cast cast) {
            return Cast.canUpCast(cast.child().dataType(), cast.dataType()) && isPrecise(cast.dataType())
                    ? difference(cast.child())
                    : Optional.empty();
        }
        if (value instanceof Abs abs) {
            return difference(abs.child()).map(Difference::unsigned);
        }
        boolean subtracts = value instanceof DateDiff
                || (value instanceof Subtract minus
                        && isPrecise(value.dataType())
                        && (minus.failOnError() || !(value.dataType() instanceof IntegralType)));
        return Optional.of(value)
                .filter(any -> subtracts)
                .map(any -> new Difference(
                        parts.read(value.children().head()),
                        parts.read(value.children().last()),
                        false));
    }

    private static boolean isPrecise(DataType type) {
        return type instanceof IntegralType
                || type.equals(DataTypes.DoubleType)
                || (type instanceof DecimalType decimal && decimal.precision() < DecimalType.MAX_PRECISION());
    }

    Optional<dev.stepwise.core.plan.expr.Expression> listLength(Expression list) {
        if (list instanceof Literal constant && constant.value() instanceof ArrayData elements) {
            return Optional.of(Expressions.literal(elements.numElements()));
        }
        if (list instanceof Sequence numbers
                && numbers.stepOpt().isEmpty()
                && numbers.start().dataType() instanceof IntegralType) {
            return Optional.of(parts.read(new Subtract(numbers.stop(), numbers.start())));
        }
        if (list instanceof Sequence days
                && days.stepOpt().isEmpty()
                && days.start().dataType().equals(DataTypes.DateType)) {
            return Optional.of(parts.read(new DateDiff(days.stop(), days.start())));
        }
        return Optional.of(list).filter(StringSplit.class::isInstance).map(split -> parts.read(new Size(split, false)));
    }

    Optional<dev.stepwise.core.plan.expr.Expression> ofOneRow(Expression value) {
        return value instanceof AggregateExpression call
                        && call.filter().isEmpty()
                        && Trees.isAny(call.aggregateFunction(), First.class, Last.class)
                ? Optional.of(parts.read(call.aggregateFunction().children().head()))
                : Optional.empty();
    }

    Optional<dev.stepwise.core.plan.expr.Expression> jsonField(
            Expression value,
            BiFunction<dev.stepwise.core.plan.expr.Expression, String, Optional<dev.stepwise.core.plan.expr.Expression>>
                    fields) {
        return value instanceof GetJsonObject field
                        && field.path() instanceof Literal path
                        && path.value() instanceof UTF8String names
                        && PLAIN_NAMES.matcher(names.toString()).matches()
                        && Stream.of(value, field.json())
                                .allMatch(text -> text.dataType().equals(DataTypes.StringType))
                        && !field.json().exists(NamedLambdaVariable.class::isInstance)
                ? fields.apply(parts.read(field.json()), names.toString())
                : Optional.empty();
    }
}
