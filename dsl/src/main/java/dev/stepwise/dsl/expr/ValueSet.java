package dev.stepwise.dsl.expr;

import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.type.Type;
import java.util.ArrayList;
import java.util.List;

/** The values of one column of a query, for {@link Value#in(ValueSet)}. */
public final class ValueSet<T, P> {
    private static final Expression UNKNOWN = Expressions.nullOf(Type.Atom.BOOLEAN);

    private final Step plan;
    private final Expr<T, P> column;

    /** For Stepwise's own use. */
    public ValueSet(Step plan, Expr<T, P> column) {
        this.plan = plan;
        this.column = column;
    }

    /** True on a match; otherwise null if a null on either side might have been one. */
    Expression contains(Expr<T, P> value) {
        Expression match = exists(Operands.compare(Scalar.EQ, List.of(column.expression(), value.expression())));
        List<Expression> doubts = new ArrayList<>();
        if (!(column instanceof Required)) {
            doubts.add(exists(Expressions.test(Scalar.IS_NULL, column.expression())));
        }
        if (!(value instanceof Required)) {
            doubts.add(Expressions.test(
                    Scalar.AND,
                    Expressions.test(Scalar.IS_NULL, value.expression()),
                    new Expression.Subquery(plan, true)));
        }
        return doubts.isEmpty()
                ? match
                : Expressions.test(Scalar.OR, match, Expressions.test(Scalar.AND, Expressions.or(doubts), UNKNOWN));
    }

    private Expression exists(Expression condition) {
        return new Expression.Subquery(new Filter(plan.label().helper(), plan, condition), true);
    }

    /** For Stepwise's own use: a filter need not tell null from false, which leaves plain tests of existence. */
    public static Expression forFilter(Expression condition) {
        return Expressions.and(Expressions.conjuncts(condition).stream()
                .map(part -> {
                    Expression test = part.is(Scalar.NOT) ? part.argument(0) : part;
                    if (!(test.is(Scalar.OR)
                            && test.argument(1).is(Scalar.AND)
                            && test.argument(1).argument(1).equals(UNKNOWN))) {
                        return part;
                    }
                    return part.is(Scalar.NOT)
                            ? Expressions.test(
                                    Scalar.AND,
                                    Expressions.test(Scalar.NOT, test.argument(0)),
                                    Expressions.test(
                                            Scalar.NOT, test.argument(1).argument(0)))
                            : test.argument(0);
                })
                .toList());
    }
}
