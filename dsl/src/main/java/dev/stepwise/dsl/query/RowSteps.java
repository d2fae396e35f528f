package dev.stepwise.dsl.query;

import dev.stepwise.core.plan.Explode;
import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Label;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.plan.type.Field;
import dev.stepwise.dsl.expr.Bool;
import dev.stepwise.dsl.expr.Expr;
import dev.stepwise.dsl.expr.Kind;
import dev.stepwise.dsl.expr.Listed;
import dev.stepwise.dsl.expr.Required;
import dev.stepwise.dsl.expr.Typed;
import dev.stepwise.dsl.expr.ValueSet;
import dev.stepwise.dsl.phase.PerRow;
import dev.stepwise.dsl.table.Projection;
import dev.stepwise.dsl.table.Selection;
import dev.stepwise.dsl.table.TupleShape;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Builds the steps that work row by row or over windows. */
final class RowSteps {
    private RowSteps() {}

    static Pending where(Relation input, Relation.Lambda<? extends Typed> condition) {
        Expression test = ValueSet.forFilter(input.expression(condition));
        return Pending.of("where", label -> input.withPlan(new Filter(label, input.plan(), test)));
    }

    static Pending qualify(String kind, Relation input, Relation.Lambda<? extends Typed> condition) {
        Expression test = input.expression(condition);
        return Pending.of(kind, label -> {
            Windows windows = new Windows(List.of(test));
            Step kept = new Filter(label.helper(), windows.above(input.plan(), label), windows.replaced(test));
            return input.withPlan(
                    Project.keeping(label.helper(), kept, input.plan().output()));
        });
    }

    static Pending select(Relation input, Relation.Lambda<? extends Projection<?, ?>> row) {
        Selection selection = input.selection(row);
        boolean windowed = !new Windows(selection.values()).isEmpty();
        return Pending.of(windowed ? "window" : "select", label -> {
            Windows windows = new Windows(selection.values());
            return projected(
                    windowed ? label.helper() : label,
                    windows.above(input.plan(), label),
                    selection,
                    windows::replaced);
        });
    }

    static Relation projected(Label label, Step input, Selection selection, UnaryOperator<Expression> restate) {
        List<Field> fields = selection.shape().row().fields();
        List<Output> columns = IntStream.range(0, fields.size())
                .mapToObj(i -> Output.of(
                        fields.get(i).column(), restate.apply(selection.values().get(i))))
                .toList();
        return Relation.of(new Project(label, input, columns), selection.shape());
    }

    static Pending explode(Relation input, Relation.Lambda<? extends Listed<?, ?, ?, ?, ?, ?, ?>> list) {
        Relation.Answer<? extends Listed<?, ?, ?, ?, ?, ?, ?>> answer = input.ask(list);
        Slot element = new Slot("element", answer.value().elementType());
        Expression exploded = answer.resolve(answer.value().expression());
        Relation.Side side = new Relation.Side(
                TupleShape.single(element.type(), answer.value().elements()), List.of(element), false);
        return Pending.of(
                "explode",
                label -> new Relation(
                        new Explode(label, input.plan(), exploded, element),
                        Plans.concat(input.sides(), List.of(side))));
    }

    static <T> ValueSet<T, PerRow> values(Relation input, Relation.Lambda<Expr<T, PerRow>> column) {
        Relation.Answer<Expr<T, PerRow>> answer = input.ask(column);
        return new ValueSet<>(
                input.plan(),
                Kind.VAL.typed(answer.resolve(answer.value().expression()), answer.value() instanceof Required));
    }

    static Bool<PerRow> exists(Relation input) {
        return Kind.BOOL.typed(new Expression.Subquery(input.plan(), true), true);
    }
}
