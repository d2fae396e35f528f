package dev.stepwise.core.plan;

import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.plan.expr.SortKey;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** One operation of a query. A plan is a tree of steps in which each {@link Slot} is defined once. */
public sealed interface Step
        permits Scan,
                Filter,
                Project,
                Join,
                Aggregate,
                Windowing,
                Sorting,
                Limit,
                Union,
                Explode,
                Transform,
                Shared,
                Sieve {

    Label label();

    List<Step> inputs();

    List<Slot> output();

    List<Expression> expressions();

    /** This step with each of its own parts passed through the mapper. */
    Step map(Mapper mapper);

    default Step mapInputs(UnaryOperator<Step> change) {
        return map(new Mapper(label -> label, change, expression -> expression, slot -> slot));
    }

    default Step mapExpressions(UnaryOperator<Expression> change) {
        return map(new Mapper(label -> label, input -> input, change, slot -> slot));
    }

    default Step withLabel(Label other) {
        return map(new Mapper(label -> other, input -> input, expression -> expression, slot -> slot));
    }

    /** The columns that this step's expressions may read. */
    default List<Slot> inputSlots() {
        return inputs().stream().flatMap(input -> input.output().stream()).toList();
    }

    /** The columns that this step computes row by row or groups by, in terms of one of its inputs. */
    default Map<Slot, Expression> definitionsIn(Step input) {
        return Map.of();
    }

    /** The plans of the subqueries in this step's expressions. */
    default List<Step> subqueries() {
        return expressions().stream()
                .flatMap(Expression::nodes)
                .filter(Expression.Subquery.class::isInstance)
                .map(node -> ((Expression.Subquery) node).plan())
                .toList();
    }

    /** What to do to each part of a step. {@code slot} sees the slots that the step defines. */
    record Mapper(
            UnaryOperator<Label> label,
            UnaryOperator<Step> input,
            UnaryOperator<Expression> expression,
            UnaryOperator<Slot> slot) {
        List<Slot> slots(List<Slot> slots) {
            return slots.stream().map(slot).toList();
        }

        List<Output> outputs(List<Output> outputs) {
            return outputs.stream()
                    .map(o -> new Output(slot.apply(o.slot()), expression.apply(o.value())))
                    .toList();
        }

        List<SortKey> order(List<SortKey> keys) {
            return keys.stream()
                    .map(key -> new SortKey(expression.apply(key.value()), key.direction()))
                    .toList();
        }
    }
}
