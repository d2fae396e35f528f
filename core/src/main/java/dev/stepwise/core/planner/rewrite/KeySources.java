package dev.stepwise.core.planner.rewrite;

import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.BloomSemiJoin;
import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Materialize;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Reuse;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.UnaryStep;
import dev.stepwise.core.plan.Union;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.planner.estimate.ScanTrace;
import dev.stepwise.core.planner.property.Pushdown;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** Follows a join's keys down one of its sides. */
final class KeySources {
    private static final int MOST_DEPTH = 12;

    /** A step, and for some of the join's keys, by position, the expression that gives the key there. */
    record Keys(Step step, Map<Integer, Expression> parts) {
        List<Expression> values() {
            return List.copyOf(parts.values());
        }

        /** Those of the parts that can be restated. */
        private Keys restated(Step input, Function<Expression, Optional<Expression>> restate) {
            Map<Integer, Expression> below = new TreeMap<>();
            parts.forEach((position, part) ->
                    restate.apply(part).filter(input::provides).ifPresent(value -> below.put(position, value)));
            return new Keys(input, below);
        }

        /** In one side of this join, also by way of its equalities where every row has passed them. */
        private Keys equatedIn(Join join, Join.Side side) {
            boolean passed = join.kind() == Join.Kind.INNER || join.kind() == Join.Kind.SEMI;
            return restated(
                    join.input(side),
                    part -> join.keyPairs().stream()
                            .filter(pair -> passed
                                    && pair.of(side.other()).equals(part)
                                    && pair.of(side).type().equals(part.type()))
                            .map(pair -> pair.of(side))
                            .findFirst()
                            .or(() -> Optional.of(part))
                            .filter(Expression::isMovable));
        }

        private Keys in(Step input) {
            return restated(
                    input,
                    part -> step instanceof UnaryStep unary && !(step instanceof Materialize)
                            ? Pushdown.below(unary, part)
                            : step.restatedIn(input, part));
        }
    }

    private KeySources() {}

    /** The keys that a filter can compare exactly. */
    static Keys of(Join join, Join.Side side, RuleContext context) {
        Map<Integer, Expression> parts = new TreeMap<>();
        List<Join.KeyPair> pairs = join.keyPairs();
        for (int i = 0; i < pairs.size(); i++) {
            Join.KeyPair pair = pairs.get(i);
            if (!pair.nullSafe()
                    && pair.conjunct().isMovable()
                    && pair.left().type().equals(pair.right().type())
                    && context.properties().isExact(List.of(pair.left()), join)) {
                parts.put(i, pair.of(side));
            }
        }
        return new Keys(join.input(side), parts);
    }

    /** This step and those below it whose keys include all of this step's. */
    static Stream<Keys> supersets(Keys keys) {
        return supersets(keys, MOST_DEPTH);
    }

    private static Stream<Keys> supersets(Keys keys, int depth) {
        if (keys.parts().isEmpty() || depth == 0) {
            return Stream.empty();
        }
        Step step = keys.step();
        Stream<Keys> below = Stream.empty();
        if (step instanceof Join join && join.kind() != Join.Kind.FULL) {
            boolean rightHoldsAll = join.kind() == Join.Kind.INNER || join.kind() == Join.Kind.SEMI;
            below = (rightHoldsAll ? Stream.of(Join.Side.values()) : Stream.of(Join.Side.LEFT))
                    .map(side -> keys.equatedIn(join, side));
        } else if (handsKeysOn(step) || step instanceof Reuse || step instanceof Materialize) {
            below = Stream.of(keys.in(step.children().get(0)));
        }
        return Stream.concat(Stream.of(keys), below.flatMap(next -> supersets(next, depth - 1)));
    }

    private static boolean handsKeysOn(Step step) {
        return step instanceof Filter
                || step instanceof BloomSemiJoin
                || step instanceof Project
                || step instanceof Aggregate;
    }

    /**
     * The places nearest to the source of the key to which all its parts can go together.
     *
     * @param everywhere whether to go into each branch of a union, and into both sides of a join that equates the key
     */
    static List<Keys> origins(Keys keys, boolean everywhere) {
        Step step = keys.step();
        Stream<Keys> inputs = Stream.empty();
        if (step instanceof Join join && join.kind() != Join.Kind.FULL) {
            inputs = (join.kind() == Join.Kind.INNER ? Stream.of(Join.Side.values()) : Stream.of(Join.Side.LEFT))
                    .map(side -> everywhere ? keys.equatedIn(join, side) : keys.in(join.input(side)));
        } else if (step instanceof Union
                ? everywhere
                : handsKeysOn(step) && ScanTrace.ofFilteredScan(step, List.of()).isEmpty()) {
            inputs = (step instanceof Union ? step.inputs() : step.inputs().subList(0, 1))
                    .stream().map(keys::in);
        }
        List<Keys> below = inputs.filter(input -> step.label().isOpen()
                        && input.parts().size() == keys.parts().size())
                .toList();
        return below.isEmpty()
                ? List.of(keys)
                : below.stream()
                        .flatMap(input -> origins(input, everywhere).stream())
                        .toList();
    }
}
