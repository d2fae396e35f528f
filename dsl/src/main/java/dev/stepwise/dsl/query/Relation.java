package dev.stepwise.dsl.query;

import dev.stepwise.core.plan.Copies;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.dsl.expr.Typed;
import dev.stepwise.dsl.table.Columns;
import dev.stepwise.dsl.table.Projection;
import dev.stepwise.dsl.table.Selection;
import dev.stepwise.dsl.table.Shape;
import dev.stepwise.dsl.table.Source;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * A plan, and the tables that its columns appear as. The typed stages are thin layers over this.
 *
 * @param sides what each parameter of a lambda is
 */
record Relation(Step plan, List<Side> sides) {

    record Side(Shape<?> shape, List<Slot> slots, boolean optional) {
        Side padded() {
            return new Side(shape, slots, true);
        }
    }

    /** A lambda of any arity. */
    interface Lambda<V> extends Function<Arguments, V> {}

    record Arguments(List<Object> values) {
        @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
        <X> X get(int index) {
            return (X) values.get(index);
        }
    }

    /** What a lambda returned, and how to put its expressions in terms of the plan. */
    record Answer<V>(V value, Map<Slot, Expression> columns) {
        Expression resolve(Expression expression) {
            // A subquery gets slots of its own at each use, since it may read this very plan or be used twice.
            return Plans.mapSubqueries(expression, Copies::reusing).substitute(columns);
        }
    }

    static Relation of(Step plan, Shape<?> shape) {
        return new Relation(plan, List.of(new Side(shape, plan.output(), false)));
    }

    static Relation of(Source<?> source) {
        Source.Origin origin = source.origin();
        return of(origin.plan(), origin.shape());
    }

    Relation withPlan(Step other) {
        return new Relation(other, sides);
    }

    /**
     * Calls a lambda with stand-in columns that belong to this call alone. One that turns up anywhere else is then either
     * a correlation, resolved when the enclosing lambda returns, or a leak, which is reported.
     */
    <V> Answer<V> ask(Lambda<V> lambda) {
        Map<Slot, Expression> columns = new HashMap<>();
        List<Object> arguments = new ArrayList<>();
        for (Side side : sides) {
            List<Slot> standIns = side.slots().stream().map(Slot::twin).toList();
            columns.putAll(Plans.pair(standIns, Expressions.refs(side.slots())));
            arguments.add(side.shape()
                    .present(new Columns(side.shape(), Expressions.refs(standIns), side.optional(), Optional.empty())));
        }
        return new Answer<>(lambda.apply(new Arguments(arguments)), columns);
    }

    Expression expression(Lambda<? extends Typed> lambda) {
        Answer<? extends Typed> answer = ask(lambda);
        return answer.resolve(answer.value().expression());
    }

    Selection selection(Lambda<? extends Projection<?, ?>> lambda) {
        Answer<? extends Projection<?, ?>> answer = ask(lambda);
        Selection selection = answer.value().selection();
        return new Selection(
                selection.shape(),
                selection.values().stream().map(answer::resolve).toList(),
                selection.having().stream().map(answer::resolve).toList());
    }
}
