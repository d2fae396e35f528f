package dev.stepwise.dsl.function;

import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.expr.Aggregation;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.plan.type.NumberTypes;
import dev.stepwise.core.plan.type.Type;
import dev.stepwise.core.plan.type.Type.Atom;
import dev.stepwise.dsl.expr.CallSite;
import dev.stepwise.dsl.expr.Kind;
import dev.stepwise.dsl.expr.Operands;
import dev.stepwise.dsl.expr.Typed;
import java.util.Arrays;
import java.util.List;

/** The aggregate calls that groups, totals and windows share. */
final class Calls {
    private Calls() {}

    static Expression count(Typed... value) {
        return Aggregation.COUNT.of(
                Atom.LONG, Arrays.stream(value).map(Typed::expression).toList());
    }

    static Expression countIf(Typed condition) {
        return Aggregation.COUNT.of(
                Atom.LONG,
                Expressions.choose(condition.expression(), Expressions.TRUE, Expressions.nullOf(Atom.BOOLEAN)));
    }

    static Expression sum(Typed value) {
        return Aggregation.SUM.of(NumberTypes.total(value.expression().type()), value.expression());
    }

    static Expression avg(Typed value) {
        return Aggregation.AVG.of(NumberTypes.average(value.expression().type()), value.expression());
    }

    static Kind averageKind(Typed value) {
        return value.expression().type() instanceof Type.Decimal ? Kind.DEC : Kind.DBL;
    }

    /** Null where there are no values. */
    static Expression avg(Typed value, int scale) {
        return Operands.quotient(sum(value), count(value), scale);
    }

    static Expression same(Operator function, Typed value, Expression... more) {
        return function.of(value.expression().type(), Plans.concat(List.of(value.expression()), List.of(more)));
    }

    static Expression counting(Aggregation function, Typed value) {
        return function.of(Atom.LONG, value.expression());
    }

    static Expression stddev(Typed value) {
        return Aggregation.STDDEV.of(Atom.DOUBLE, Operands.widened(value.expression(), Atom.DOUBLE));
    }

    static Expression percentile(Aggregation function, Typed value, double fraction) {
        return fraction >= 0 && fraction <= 1
                ? function.of(
                        Atom.DOUBLE, Operands.widened(value.expression(), Atom.DOUBLE), Operands.literal(fraction))
                : CallSite.mistake(Atom.DOUBLE, "a percentile's fraction must be from 0 to 1, not " + fraction);
    }

    static Expression collect(Aggregation function, Expression value) {
        return function.of(new Type.ListOf(value.type(), false), value);
    }
}
