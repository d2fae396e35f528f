package dev.stepwise.core.catalyst.reader;

import static java.util.stream.Collectors.joining;

import dev.stepwise.core.compile.SparkParts;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.expr.Determinism;
import dev.stepwise.core.plan.expr.Difference;
import dev.stepwise.core.plan.expr.Formula;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.schema.SparkTypes;
import dev.stepwise.core.session.Scala;
import dev.stepwise.core.spark.ExpressionTraits;
import dev.stepwise.core.spark.Trees;
import dev.stepwise.core.version.CaseClasses;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiFunction;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.ConditionalExpression;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetJsonObject;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.classic.ExpressionUtils;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.Metadata;
import org.jspecify.annotations.Nullable;

/** One of Catalyst's expressions with a hole for each column that it reads. Two are equal if Spark takes them to mean the same. */
public final class Template implements SparkParts.Call, Formula {
    /** The extension's function that fills a template, which is its first argument, once the others are resolved. */
    public static final String FUNCTION = "stepwise_expression";

    private static final UUID HOLES = new UUID(0, 0);

    private final Expression body;
    private final Expression canonical;

    public Template(Expression body) {
        this.body = body;
        this.canonical = body.canonicalized();
    }

    /** What stands in a body for the argument at this position. */
    public static Expression hole(int position, Expression argument) {
        Metadata metadata = argument instanceof NamedExpression named ? named.metadata() : Metadata.empty();
        return new AttributeReference(
                "c" + position,
                argument.dataType(),
                argument.nullable(),
                metadata,
                new ExprId(position, HOLES),
                Scala.seqOf());
    }

    /** The same value under the type that a table class declares for it, such as an enum or a list. */
    public static dev.stepwise.core.plan.expr.Expression retyped(
            dev.stepwise.core.plan.expr.Expression value, Type type) {
        if (value.type().equals(type)) {
            return value;
        }
        Template same = new Template(hole(0, new Literal(null, SparkTypes.of(value.type()))));
        return new Operator.OfSpark(same, same.shape(), false, false, true, Determinism.CERTAIN).of(type, value);
    }

    /** Whether it is null if any argument is. */
    boolean isStrict() {
        return isStrict(body);
    }

    private static boolean isStrict(Expression node) {
        return position(node).isPresent()
                || (node.nullIntolerant()
                        ? Scala.list(node.children()).stream().allMatch(Template::isStrict)
                        : !node.exists(part -> position(part).isPresent()));
    }

    public Expression filled(List<Expression> arguments) {
        return filled(body, arguments, false);
    }

    /** A struct takes its fields' metadata from the columns that they are made of, so those must not bring a tag. */
    private static Expression filled(Expression node, List<Expression> arguments, boolean inStruct) {
        if (node instanceof AttributeReference hole && position(hole).isPresent()) {
            Expression argument = arguments.get(position(hole).orElseThrow());
            return inStruct && argument instanceof AttributeReference column
                    ? column.withMetadata(hole.metadata())
                    : argument;
        }
        Expression own = Trees.withChildren(node, child -> filled(child, arguments, node instanceof CreateNamedStruct));
        return own instanceof AggregateExpression
                ? CaseClasses.with(own, "resultId", NamedExpression.newExprId())
                : own;
    }

    @Override
    public Column of(List<Column> arguments) {
        return functions.call_function(
                FUNCTION,
                Plans.concat(List.of(ExpressionUtils.column(Literal.fromObject(this))), arguments)
                        .toArray(Column[]::new));
    }

    /** The body of {@link #FUNCTION}. */
    public static Expression call(List<Expression> arguments) {
        return ((Template) arguments.get(0).eval(null)).filled(arguments.subList(1, arguments.size()));
    }

    @Override
    public Optional<Difference> difference(List<dev.stepwise.core.plan.expr.Expression> arguments) {
        return formulas(arguments).difference(body);
    }

    @Override
    public Optional<dev.stepwise.core.plan.expr.Expression> listLength(
            List<dev.stepwise.core.plan.expr.Expression> arguments) {
        return formulas(arguments).listLength(body);
    }

    @Override
    public Optional<dev.stepwise.core.plan.expr.Expression> ofOneRow(
            List<dev.stepwise.core.plan.expr.Expression> arguments) {
        return formulas(arguments).ofOneRow(body);
    }

    @Override
    public dev.stepwise.core.plan.expr.Expression withJsonFields(
            List<dev.stepwise.core.plan.expr.Expression> arguments,
            BiFunction<dev.stepwise.core.plan.expr.Expression, String, Optional<dev.stepwise.core.plan.expr.Expression>>
                    fields) {
        Formulas plain = formulas(arguments);
        return plain.parts()
                .in(part -> position(part).map(arguments::get).or(() -> plain.jsonField(part, fields)))
                .read(body);
    }

    @Override
    public boolean alwaysParsesJson() {
        return alwaysParsesJson(body);
    }

    private static boolean alwaysParsesJson(Expression node) {
        return node instanceof GetJsonObject
                || (node instanceof ConditionalExpression choice ? choice.alwaysEvaluatedInputs() : node.children())
                        .exists(Template::alwaysParsesJson);
    }

    @Override
    public double work() {
        return ExpressionTraits.work(body);
    }

    private static Formulas formulas(List<dev.stepwise.core.plan.expr.Expression> arguments) {
        return new Formulas(new ExpressionReader(part -> position(part).map(arguments::get), subquery -> {
            throw new Unreadable();
        }));
    }

    private static Optional<Integer> position(Expression node) {
        return node instanceof AttributeReference hole && hole.exprId().jvmId().equals(HOLES)
                ? Optional.of((int) hole.exprId().id())
                : Optional.empty();
    }

    String shape() {
        return shape(body);
    }

    private static String shape(Expression node) {
        // The length of an IN list is as much a parameter as its values.
        return Scala.list(node.children()).stream()
                .filter(child -> !(child instanceof Literal))
                .map(Template::shape)
                .collect(joining(",", node.nodeName().replace("InSet", "In") + "(", ")"));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Template template && canonical.equals(template.canonical);
    }

    @Override
    public int hashCode() {
        return canonical.hashCode();
    }

    /** With its literals, and so not for a log. */
    public String sql() {
        return body.sql();
    }

    @Override
    public String toString() {
        return shape();
    }
}
