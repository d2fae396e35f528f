package dev.stepwise.core.planner.property;

import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.BloomSemiJoin;
import dev.stepwise.core.plan.Boundary;
import dev.stepwise.core.plan.Explode;
import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Limit;
import dev.stepwise.core.plan.Materialize;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Reuse;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Sorting;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.StepProperty;
import dev.stepwise.core.plan.Transform;
import dev.stepwise.core.plan.Union;
import dev.stepwise.core.plan.Windowing;
import dev.stepwise.core.plan.expr.Determinism;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.stats.SourceProfile;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Which steps put rows in an order, hand one on, or depend on it. */
public final class RowOrder {
    private enum Effect {
        /** The order is that of a source, or of a reused part. */
        INHERITS,
        SORTS,
        KEEPS,
        READS_AND_KEEPS,
        READS_AND_LOSES,
        LOSES,
        /** It may both depend on an order and make one. */
        UNKNOWN
    }

    private final Function<Scan, SourceProfile.Traits> sources;
    private final StepProperty<Boolean> ordered = new StepProperty<>(this::findsOrder);

    RowOrder(Function<Scan, SourceProfile.Traits> sources) {
        this.sources = sources;
    }

    /** Whether the step's rows may come in an order that the query or a source asks for. */
    boolean isOrdered(Step step) {
        return ordered.of(step);
    }

    private boolean findsOrder(Step step) {
        return switch (effect(step)) {
            case INHERITS ->
                step instanceof Scan scan
                        ? sources.apply(scan).sorted()
                        : ordered.of(step.children().get(0));
            case SORTS, UNKNOWN -> true;
            case KEEPS, READS_AND_KEEPS ->
                step.inputs().stream().anyMatch(input -> keeps(step, input) && ordered.of(input));
            case READS_AND_LOSES, LOSES -> false;
        };
    }

    /** Whether the step's rows come in the order of this input. */
    public static boolean keeps(Step step, Step input) {
        Effect effect = effect(step);
        return (effect == Effect.KEEPS || effect == Effect.READS_AND_KEEPS)
                && (step instanceof Union || input.equals(step.inputs().get(0)));
    }

    /** Whether the order of its input may change which rows the step puts out. */
    public static boolean reads(Step step) {
        Effect effect = effect(step);
        return effect == Effect.READS_AND_KEEPS
                || effect == Effect.READS_AND_LOSES
                || effect == Effect.UNKNOWN
                || readsPosition(step);
    }

    /** Whether it also matters which task gets which row, as it does to {@code monotonically_increasing_id()}. */
    public static boolean readsPosition(Step step) {
        return determinism(step).readsPosition();
    }

    /**
     * Whether a step numbers or samples rows, in a way that another run could repeat, after Spark has shuffled them. Any join
     * strategy or partition count may change that distribution, also that of a later step which shares the shuffle.
     */
    public static boolean readsShuffledPosition(Step plan) {
        Set<Step> shuffled = new HashSet<>();
        for (Step step : Plans.steps(plan)) {
            boolean below = step.children().stream().anyMatch(shuffled::contains);
            boolean joins = step.subqueries().stream().anyMatch(Step::isCorrelated);
            if ((below || joins)
                    && determinism(step).compareTo(Determinism.UNSEEDED) > 0
                    && !onlyNumbersResult(step, plan)) {
                return true;
            }
            if (below
                    || joins
                    || step instanceof Join
                    || scatters(step)
                    || effect(step) == Effect.SORTS
                    || effect(step) == Effect.UNKNOWN) {
                shuffled.add(step);
            }
        }
        return false;
    }

    /** The ids of a result's rows are as open as the order of those rows, where a join or a grouping has left that open. */
    private static boolean onlyNumbersResult(Step step, Step plan) {
        Step source = step;
        while (source instanceof Project || source instanceof Filter) {
            source = source.inputs().get(0);
        }
        return determinism(step) == Determinism.ROW_ID
                && Stream.iterate(
                                plan,
                                Project.class::isInstance,
                                above -> above.inputs().get(0))
                        .anyMatch(step::equals)
                && scatters(source)
                && (source instanceof Join || source instanceof Aggregate);
    }

    private static Determinism determinism(Step step) {
        return (step instanceof Transform transform && transform.readsPosition())
                        || (step instanceof Boundary boundary
                                && boundary.operator().readsPosition())
                ? Determinism.NONE
                : step.expressions().stream()
                        .map(Expression::determinism)
                        .reduce(Determinism.CERTAIN, Determinism::and);
    }

    /** Whether the order of this input matters, given whether that of the step's own rows does. */
    public static boolean requires(Step step, Step input, boolean ownIsRequired) {
        return reads(step) || (ownIsRequired && keeps(step, input));
    }

    /** Whether SQL leaves it open which task has which of the step's rows, and in which order. */
    static boolean scatters(Step step) {
        return effect(step) == Effect.LOSES || effect(step) == Effect.READS_AND_LOSES;
    }

    private static Effect effect(Step any) {
        return any.accept(new Step.Visitor<>() {
            @Override
            public Effect scan(Scan step) {
                return Effect.INHERITS;
            }

            @Override
            public Effect reuse(Reuse step) {
                return Effect.INHERITS;
            }

            @Override
            public Effect filter(Filter step) {
                return Effect.KEEPS;
            }

            @Override
            public Effect project(Project step) {
                return Effect.KEEPS;
            }

            /** Spark moves a semi or anti join below a sort, as it does a filter. */
            @Override
            public Effect join(Join step) {
                return step.kind().outputsRight() ? Effect.LOSES : Effect.KEEPS;
            }

            @Override
            public Effect bloomSemiJoin(BloomSemiJoin step) {
                return Effect.KEEPS;
            }

            @Override
            public Effect aggregate(Aggregate step) {
                boolean collects = step.calls().stream()
                        .anyMatch(call -> call.slot().type().isNested()
                                || call.value().is(Operator.SparkColumn.class)
                                || (call.value().is(Operator.OfSpark.class)
                                        && !call.value().isDeterministic()));
                return collects ? Effect.READS_AND_LOSES : Effect.LOSES;
            }

            @Override
            public Effect window(Windowing step) {
                return Effect.READS_AND_LOSES;
            }

            @Override
            public Effect sort(Sorting step) {
                return Effect.SORTS;
            }

            @Override
            public Effect limit(Limit step) {
                return Effect.READS_AND_KEEPS;
            }

            @Override
            public Effect union(Union step) {
                return Effect.KEEPS;
            }

            @Override
            public Effect explode(Explode step) {
                return Effect.KEEPS;
            }

            @Override
            public Effect boundary(Boundary step) {
                return switch (step.flow()) {
                    case GENERATES, OBSERVES -> Effect.READS_AND_KEEPS;
                    case SCATTERS -> Effect.READS_AND_LOSES;
                    case UNKNOWN -> Effect.UNKNOWN;
                };
            }

            @Override
            public Effect transform(Transform step) {
                return Effect.UNKNOWN;
            }

            @Override
            public Effect materialize(Materialize step) {
                return Effect.LOSES;
            }
        });
    }
}
