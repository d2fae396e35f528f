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
                    .map(side -> keys.restated(
                            join.input(side),
                            part -> join.keyPairs().stream()
                                    .filter(pair -> rightHoldsAll
                                            && pair.of(side.other()).equals(part)
                                            && pair.of(side).type().equals(part.type()))
                                    .map(pair -> pair.of(side))
                                    .findFirst()
                                    .or(() -> Optional.of(part))
                                    .filter(Expression::isMovable)));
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

    /** Applies the filter as near to the source of the key as all its parts can go together. */
    static Step atOrigin(Keys keys, Function<Keys, Step> filter) {
        Step step = keys.step();
        boolean filteredScan = ScanTrace.ofFilteredScan(step, List.of()).isPresent();
        boolean passable =
                step instanceof Join join ? join.kind() != Join.Kind.FULL : !filteredScan && handsKeysOn(step);
        List<Step> open = !passable || !step.label().isOpen()
                ? List.of()
                : step instanceof Join join && join.kind() == Join.Kind.INNER
                        ? step.inputs()
                        : step.inputs().subList(0, 1);
        return open.stream()
                .map(keys::in)
                .filter(below -> below.parts().size() == keys.parts().size())
                .findFirst()
                .map(below -> step.mapInputs(input -> input.equals(below.step()) ? atOrigin(below, filter) : input))
                .orElseGet(() -> filter.apply(keys));
    }
}
