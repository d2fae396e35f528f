package dev.stepwise.dsl.query;

import static dev.stepwise.dsl.internal.Internals.expressionOf;

import dev.stepwise.core.plan.Copies;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.dsl.expr.Selectable;
import dev.stepwise.dsl.expr.Typed;
import dev.stepwise.dsl.internal.Cell;
import dev.stepwise.dsl.internal.Columns;
import dev.stepwise.dsl.internal.FlatShape;
import dev.stepwise.dsl.internal.Internals;
import dev.stepwise.dsl.internal.Origin;
import dev.stepwise.dsl.internal.Selection;
import dev.stepwise.dsl.internal.Shape;
import dev.stepwise.dsl.table.Projection;
import dev.stepwise.dsl.table.Source;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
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
        Origin origin = Internals.originOf(source);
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
            arguments.add(side.shape().present(new Columns(side.shape(), Expressions.refs(standIns), side.optional())));
        }
        return new Answer<>(lambda.apply(new Arguments(arguments)), columns);
    }

    Expression expression(Lambda<? extends Typed> lambda) {
        Answer<? extends Typed> answer = ask(lambda);
        return answer.resolve(expressionOf(answer.value()));
    }

    Selection selection(Lambda<? extends Projection<?, ?>> lambda) {
        Answer<? extends Projection<?, ?>> answer = ask(lambda);
        return Internals.selectionOf(answer.value()).map(answer::resolve);
    }

    Cell cell(Lambda<? extends Selectable<?, ?, ?>> lambda) {
        Answer<? extends Selectable<?, ?, ?>> answer = ask(lambda);
        Cell cell = Internals.cellOf(answer.value());
        return cell.withValue(answer.resolve(cell.value()));
    }

    /** As the source of another query, whose lambdas get one object that {@code joined} makes of the sides. */
    Origin origin(BiFunction<Columns, List<Object>, Object> joined) {
        return new Origin(
                plan,
                FlatShape.of(
                        sides.stream()
                                .map(side -> new FlatShape.Part(side.shape(), side.optional()))
                                .toList(),
                        joined));
    }

    /** Of a relation that has one side. */
    Origin origin() {
        return new Origin(plan, sides.get(0).shape());
    }
}
