package dev.stepwise.core.planner.decide;

import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Restriction;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Slot;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Names the columns because of which a step is left as it is. */
record RestrictingColumns(List<Step> plan, Sizes sizes) {
    private static final int MOST_NAMED = 5;

    /** The end of a sentence, or empty text where no column is the cause. */
    String of(Step step, Restriction restriction) {
        Stream<Slot> columns = switch (restriction) {
            case SHUFFLED_POSITION, ROW_POSITION ->
                columnsWhere(plan, value -> value.determinism().readsPosition());
            case LATE_EVALUATION ->
                Stream.of(Join.Side.values()).flatMap(side -> sizes.computedLate((Join) step, side).stream());
            case GUARDED_FAILURE -> columnsWhere(Plans.steps(step), Expression::canFail);
            case ROW_ORDER, RUNTIME_PRUNING -> Stream.empty();
        };
        List<String> names =
                columns.map(Slot::name).distinct().sorted().limit(MOST_NAMED).toList();
        return names.isEmpty() ? "" : " (" + String.join(", ", names) + ")";
    }

    /** The column that such an expression gives or, of a condition or a key, those that it reads. */
    private static Stream<Slot> columnsWhere(List<Step> steps, Predicate<Expression> test) {
        return steps.stream()
                .flatMap(step -> step instanceof Project project
                        ? project.columns().stream()
                                .filter(column -> test.test(column.value()))
                                .map(Output::slot)
                        : step.expressions().stream()
                                .flatMap(value -> Expressions.conjuncts(value).stream())
                                .filter(test)
                                .flatMap(value -> value.slots().stream()));
    }
}
