package dev.stepwise.dsl.query;

import static java.util.stream.Collectors.toSet;

import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Label;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.Union;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.plan.type.Field;
import dev.stepwise.core.plan.type.NumberTypes;
import dev.stepwise.dsl.internal.Operands;
import dev.stepwise.dsl.internal.Shape;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Builds the set operations, from the joins and aggregates that Spark runs them as. Nulls count as equal. */
final class SetSteps {
    private SetSteps() {}

    static Relation distinct(Relation input, Label label) {
        List<Output> keys = input.plan().output().stream()
                .map(slot -> Output.of(slot.ref()))
                .toList();
        return Relation.of(new Aggregate(label, input.plan(), keys, List.of()), shape(input));
    }

    static Relation unionAll(Relation left, Step other, Label label) {
        List<Slot> first = left.plan().output();
        List<Slot> output = IntStream.range(0, first.size())
                .mapToObj(i -> new Slot(
                        first.get(i).name(),
                        NumberTypes.common(
                                first.get(i).type(), other.output().get(i).type())))
                .toList();
        List<Field> fields = shape(left).row().fields();
        Set<Integer> nullable = IntStream.range(0, fields.size())
                .filter(i -> fields.get(i).nullable())
                .boxed()
                .collect(toSet());
        return Relation.of(
                new Union(label, fitted(left.plan(), output, label), fitted(other, output, label), output, nullable),
                shape(left));
    }

    /** The distinct rows of the left side that are, or are not, on the right. */
    static Relation matching(Relation left, Step other, Join.Kind kind, Label label) {
        List<Slot> columns = left.plan().output();
        Expression same = Expressions.and(IntStream.range(0, columns.size())
                .mapToObj(i -> Operands.compare(
                        Scalar.EQ_NULL_SAFE,
                        List.of(columns.get(i).ref(), other.output().get(i).ref())))
                .toList());
        return distinct(
                left.withPlan(new Join(label, kind, left.plan(), other, same)),
                label.part("distinct").tuned(label.tuning()));
    }

    private static Step fitted(Step input, List<Slot> target, Label label) {
        return new Project(
                label.helper(),
                input,
                IntStream.range(0, target.size())
                        .mapToObj(i -> Output.of(
                                target.get(i).name(),
                                Expressions.fit(
                                        input.output().get(i).ref(),
                                        target.get(i).type(),
                                        "the union's column " + target.get(i))))
                        .toList());
    }

    private static Shape<?> shape(Relation relation) {
        return relation.sides().get(0).shape();
    }
}
