package dev.stepwise.core.operator;

import static dev.stepwise.core.operator.Unscaled.call;
import static dev.stepwise.core.operator.Unscaled.word;

import dev.stepwise.core.plan.type.NumberTypes;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.schema.SparkTypes;
import dev.stepwise.core.session.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * The sum or average of decimals, of Spark's own result type and exact for every input. A row whose formula overflows a
 * long is computed again as Spark would compute it.
 */
public final class IntegerTotal extends DeclarativeAggregate {
    private static final long serialVersionUID = 1;
    private static final List<String> WORDS_OF_SUM = List.of("firstOfSum", "secondOfSum", "thirdOfSum");

    /** Which totals must fit 38 digits. Spark's own sum is lost whenever it is written to a row that cannot hold it. */
    public enum Checks {
        RESULT,
        /** Also the total that each task hands on. */
        PARTIAL_TOTALS,
        /** Also the total after each row, which a hash aggregation keeps in a row. */
        RUNNING_TOTALS
    }

    @SuppressWarnings("serial")
    private final Expression value;

    private final boolean average;
    private final String overflow;
    private final Checks checks;

    /** The number of values, then the total's words from the lowest. */
    @SuppressWarnings("serial")
    private final List<AttributeReference> buffer;

    /** {@code overflow} is the error for a result that does not fit its type; where it is empty, that result is null. */
    public IntegerTotal(Expression value, boolean average, String overflow, Checks checks) {
        this.value = value;
        this.average = average;
        this.overflow = overflow;
        this.checks = checks;
        this.buffer = Stream.of("count", "low", "middle", "high")
                .limit(isWide() ? 4 : 3)
                .map(name -> new AttributeReference(
                        name,
                        DataTypes.LongType,
                        false,
                        Metadata.empty(),
                        NamedExpression.newExprId(),
                        Scala.seq(List.of())))
                .toList();
    }

    private DecimalType input() {
        return (DecimalType) value.dataType();
    }

    private boolean isWide() {
        return input().precision() > Unscaled.LONG_DIGITS;
    }

    @Override
    public DecimalType dataType() {
        Type.Decimal input = new Type.Decimal(input().precision(), input().scale());
        return (DecimalType) SparkTypes.of(average ? NumberTypes.average(input) : NumberTypes.total(input));
    }

    @Override
    public Seq<Expression> initialValues() {
        return Scala.seq(buffer.stream().map(field -> word(0)).toList());
    }

    @Override
    public Seq<Expression> updateExpressions() {
        Expression digits = Unscaled.of(value);
        Expression low = digits;
        Expression high = call("sign", orZero(digits));
        if (isWide() || digits.exists(StaticCall.class::isInstance)) {
            Expression unfit = new EqualTo(digits, word(Words.UNFIT));
            low = new If(unfit, call("word", value, word(0)), digits);
            high = new If(unfit, orZero(call("word", value, word(1))), high);
        }
        return plus(List.of(new If(new IsNull(low), word(0), word(1)), orZero(low), high, call("sign", high)));
    }

    private static Expression orZero(Expression word) {
        return new Coalesce(Scala.seq(List.of(word, word(0))));
    }

    @Override
    public Seq<Expression> mergeExpressions() {
        List<Expression> other = new ArrayList<>(Scala.list(inputAggBufferAttributes()));
        other.set(0, count(other, Checks.PARTIAL_TOTALS));
        return plus(other);
    }

    /** Negative where such a total is checked and has overflowed. A sum of fewer digits has ten to spare. */
    private Expression count(List<? extends Expression> words, Checks kind) {
        return checks.compareTo(kind) >= 0 && input().precision() + 10 > DecimalType.MAX_PRECISION()
                ? call("checkedCount", words.toArray(Expression[]::new))
                : words.get(0);
    }

    private Seq<Expression> plus(List<? extends Expression> other) {
        List<Expression> sums =
                new ArrayList<>(List.of(call("sumOfCounts", count(buffer, Checks.RUNNING_TOTALS), other.get(0))));
        List<Expression> operands = new ArrayList<>();
        for (int i = 1; i < buffer.size(); i++) {
            operands.addAll(List.of(buffer.get(i), other.get(i)));
            sums.add(StaticCall.of(Words.class, WORDS_OF_SUM.get(i - 1), DataTypes.LongType, operands));
        }
        return Scala.seq(sums);
    }

    @Override
    public Expression evaluateExpression() {
        DecimalType type = dataType();
        Expression count = buffer.get(0);
        return new If(
                new EqualTo(count, word(0)),
                new Literal(null, type),
                StaticCall.of(
                        Words.class,
                        "quotient",
                        type,
                        List.of(
                                count(buffer, Checks.RUNNING_TOTALS),
                                buffer.get(1),
                                buffer.get(2),
                                isWide() ? buffer.get(3) : call("sign", buffer.get(2)),
                                word(input().scale()),
                                average ? count : word(1),
                                word(type.precision()),
                                word(type.scale()),
                                new Literal(UTF8String.fromString(overflow), DataTypes.StringType))));
    }

    @Override
    public Seq<AttributeReference> aggBufferAttributes() {
        return Scala.seq(buffer);
    }

    @Override
    public boolean nullable() {
        return true;
    }

    @Override
    public String prettyName() {
        return average ? "integer_avg" : "integer_sum";
    }

    @Override
    public scala.collection.Iterator<Object> stringArgs() {
        return Scala.seq(List.<Object>of(value)).iterator();
    }

    @Override
    public Seq<Expression> children() {
        return Scala.seq(List.of(value));
    }

    @Override
    public Expression withNewChildrenInternal(IndexedSeq<Expression> children) {
        return new IntegerTotal(children.head(), average, overflow, checks);
    }

    private List<Object> fields() {
        return List.of(value, average, overflow, checks);
    }

    @Override
    public int productArity() {
        return fields().size();
    }

    @Override
    public Object productElement(int index) {
        return fields().get(index);
    }

    @Override
    public boolean canEqual(Object other) {
        return other instanceof IntegerTotal;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof IntegerTotal total && fields().equals(total.fields());
    }

    @Override
    public int hashCode() {
        return fields().hashCode();
    }
}
