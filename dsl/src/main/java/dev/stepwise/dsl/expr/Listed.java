package dev.stepwise.dsl.expr;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.type.Type;
import java.util.List;
import java.util.function.Function;

/**
 * The operations of {@link Lst} and {@link LstOpt}.
 *
 * @param <E> the class of an element as a column, which {@code explode} gives
 */
public abstract class Listed<T, E, P, S, B, I, X> extends Value<List<T>, P, S, LstOpt<T, E, P>, Lst<T, E, P>, B> {
    private final Function<Expression, Object> elements;

    Listed(Expression expression, Function<Expression, Object> elements) {
        super(expression);
        this.elements = elements;
    }

    @Override
    public final Kind kind() {
        return Kind.listOf(new Kind(elements, elements), true);
    }

    /** For Stepwise's own use. */
    public final Function<Expression, Object> elements() {
        return elements;
    }

    public final I size() {
        return as(Kind.INT, call(Scalar.SIZE, Type.Atom.INT));
    }

    /** Counting from 0; null past the end. */
    public final ValOpt<T, P> get(int index) {
        return new ValOpt<>(call(Scalar.LIST_GET, elementType(), Expressions.intLiteral(index)));
    }

    /** Null where there is no match but a null element. */
    public final BoolOpt<P> contains(T value) {
        return has(Operands.literal(value));
    }

    public final BoolOpt<P> contains(Expr<T, P> value) {
        return has(value.expression());
    }

    public final S sorted() {
        return same(call(Scalar.LIST_SORT, expression().type()));
    }

    public final S distinct() {
        return same(call(Scalar.LIST_DISTINCT, expression().type()));
    }

    /** Of a list of strings, leaving out nulls. */
    public final X join(String separator) {
        return as(
                Kind.STR,
                elementType() == Type.Atom.STRING
                        ? call(Scalar.LIST_JOIN, Type.Atom.STRING, Operands.literal(separator))
                        : CallSite.mistake(Type.Atom.STRING, "join needs a list of strings"));
    }

    private BoolOpt<P> has(Expression value) {
        return new BoolOpt<>(call(Scalar.LIST_CONTAINS, Type.Atom.BOOLEAN, value));
    }

    /** For Stepwise's own use. */
    public final Type elementType() {
        return expression().type() instanceof Type.ListOf list ? list.element() : Type.Atom.NULL;
    }
}
