package dev.stepwise.core.planner.property;

import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.BloomSemiJoin;
import dev.stepwise.core.plan.Boundary;
import dev.stepwise.core.plan.Explode;
import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Limit;
import dev.stepwise.core.plan.Materialize;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Reuse;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Sorting;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.StepProperty;
import dev.stepwise.core.plan.Transform;
import dev.stepwise.core.plan.Union;
import dev.stepwise.core.plan.Windowing;
import dev.stepwise.core.plan.expr.Aggregation;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.plan.expr.WindowCall;
import dev.stepwise.core.stats.SourceProfile;
import dev.stepwise.core.stats.Width;
import java.util.Collection;
import java.util.function.Function;

/** Which steps give the very same rows each time that they are computed. */
final class Repeatability {
    private final Function<Scan, SourceProfile.Traits> sources;
    private final StepProperty<Boolean> repeatable = new StepProperty<>(this::repeats);
    private final StepProperty<Boolean> plainStrings = new StepProperty<>(this::hasPlainStrings);

    Repeatability(Function<Scan, SourceProfile.Traits> sources) {
        this.sources = sources;
    }

    boolean isRepeatable(Step step) {
        return repeatable.of(step);
    }

    boolean isExact(Collection<Expression> values, Step over) {
        return values.stream()
                .map(Expression::type)
                .noneMatch(
                        type -> type.isFloating() || type.isNested() || (Width.isText(type) && !plainStrings.of(over)));
    }

    private boolean hasPlainStrings(Step step) {
        return step instanceof Scan scan
                ? sources.apply(scan).plainStrings()
                : !(step instanceof Transform)
                        && step.children().stream().allMatch(plainStrings::of)
                        && step.expressions().stream()
                                .filter(value -> !value.isDeterministic())
                                .flatMap(Expression::nodes)
                                .noneMatch(node -> node.is(Operator.SparkColumn.class));
    }

    private boolean repeats(Step any) {
        return any.children().stream().allMatch(repeatable::of)
                && any.expressions().stream().allMatch(Expression::isDeterministic)
                && any.accept(new Step.Visitor<Boolean>() {
                    @Override
                    public Boolean scan(Scan step) {
                        return sources.apply(step).repeatable();
                    }

                    @Override
                    public Boolean reuse(Reuse step) {
                        return true;
                    }

                    @Override
                    public Boolean filter(Filter step) {
                        return true;
                    }

                    @Override
                    public Boolean project(Project step) {
                        return true;
                    }

                    @Override
                    public Boolean join(Join step) {
                        return true;
                    }

                    @Override
                    public Boolean bloomSemiJoin(BloomSemiJoin step) {
                        return true;
                    }

                    /** Of values that are equal but not identical, the first to arrive stands for all. Floating sums depend on the order too. */
                    @Override
                    public Boolean aggregate(Aggregate step) {
                        return isExact(step.expressions(), step.input())
                                && step.expressions().stream().noneMatch(Aggregation::picksARow);
                    }

                    @Override
                    public Boolean window(Windowing step) {
                        return isExact(Output.values(step.calls()), step.input())
                                && step.calls().stream().map(step::call).allMatch(WindowCall::ignoresTies);
                    }

                    @Override
                    public Boolean sort(Sorting step) {
                        return true;
                    }

                    @Override
                    public Boolean limit(Limit step) {
                        return false;
                    }

                    @Override
                    public Boolean union(Union step) {
                        return true;
                    }

                    @Override
                    public Boolean explode(Explode step) {
                        return true;
                    }

                    @Override
                    public Boolean boundary(Boundary step) {
                        return false;
                    }

                    @Override
                    public Boolean transform(Transform step) {
                        return false;
                    }

                    @Override
                    public Boolean materialize(Materialize step) {
                        return true;
                    }
                });
    }
}
