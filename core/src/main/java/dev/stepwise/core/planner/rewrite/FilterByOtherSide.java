package dev.stepwise.core.planner.rewrite;

import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Join.Kind;
import dev.stepwise.core.plan.Join.Side;
import dev.stepwise.core.plan.Label;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Quantities;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.expr.Slot;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Carries a selective filter across a join: before one side is aggregated or shuffled, a semi join drops its rows whose key
 * the other side cannot have. The keys come from any part of the other side that holds at least all of them.
 */
final class FilterByOtherSide implements Rule {
    private static final int MOST_DEPTH = 12;

    /** A step, and for some of the join's keys, by position, the expression that gives the key there. */
    private record Keys(Step step, Map<Integer, Expression> parts) {}

    @Override
    public Stream<Step> alternatives(Step step, Site site) {
        if (!(step instanceof Join join) || !Site.isOpen(join) || join.kind() == Kind.FULL) {
            return Stream.empty();
        }
        return Stream.of(Side.values())
                .filter(target -> (target == Side.RIGHT || join.kind() == Kind.INNER)
                        && site.rows(join.input(target.other())) * 4 < largestScan(join.input(target), site))
                .flatMap(target -> sources(keysOf(join, target.other(), site), MOST_DEPTH)
                        .filter(source -> !(source.step() instanceof Scan || source.step() instanceof Project)
                                && site.isRepeatable(source.step()))
                        .map(source -> reduced(join, target, source, site)));
    }

    private static double largestScan(Step step, Site site) {
        return Plans.steps(step).stream()
                .filter(Scan.class::isInstance)
                .mapToDouble(site::rows)
                .max()
                .orElse(0);
    }

    private static Keys keysOf(Join join, Side side, Site site) {
        Map<Integer, Expression> parts = new TreeMap<>();
        List<Join.KeyPair> pairs = join.keyPairs();
        for (int i = 0; i < pairs.size(); i++) {
            Join.KeyPair pair = pairs.get(i);
            if (!pair.nullSafe()
                    && !pair.conjunct().canFail()
                    && pair.left().type().equals(pair.right().type())
                    && site.isExact(List.of(pair.left()), join)) {
                parts.put(i, pair.of(side));
            }
        }
        return new Keys(join.input(side), parts);
    }

    /** This step and those below it whose keys include all of this step's. */
    private static Stream<Keys> sources(Keys keys, int depth) {
        if (keys.parts().isEmpty() || depth == 0) {
            return Stream.empty();
        }
        Step step = keys.step();
        Stream<Keys> below = Stream.empty();
        if (step instanceof Join join && join.kind() != Kind.FULL) {
            boolean rightHoldsAll = join.kind() == Kind.INNER || join.kind() == Kind.SEMI;
            below = (rightHoldsAll ? Stream.of(Side.values()) : Stream.of(Side.LEFT))
                    .map(side -> restated(
                            keys,
                            join.input(side),
                            part -> join.keyPairs().stream()
                                    .filter(pair -> rightHoldsAll
                                            && pair.of(side.other()).equals(part)
                                            && pair.of(side).type().equals(part.type()))
                                    .map(pair -> pair.of(side))
                                    .findFirst()
                                    .orElse(part)));
        } else if (step instanceof Filter || step instanceof Project || step instanceof Aggregate) {
            below = Stream.of(restated(keys, step.inputs().get(0), part -> part.substitute(definitions(step))));
        }
        return Stream.concat(Stream.of(keys), below.flatMap(next -> sources(next, depth - 1)));
    }

    private static Keys restated(Keys keys, Step input, UnaryOperator<Expression> restate) {
        Map<Integer, Expression> parts = new TreeMap<>(keys.parts());
        parts.replaceAll((position, part) -> restate.apply(part));
        parts.values()
                .removeIf(part -> part.canFail()
                        || part.slots().isEmpty()
                        || !input.output().containsAll(part.slots()));
        return new Keys(input, parts);
    }

    private static Map<Slot, Expression> definitions(Step step) {
        return step instanceof Project project
                ? Output.definitions(project.columns())
                : step instanceof Aggregate aggregate
                                && aggregate.groupingSets().isEmpty()
                        ? Output.definitions(aggregate.keys())
                        : Map.of();
    }

    private static Step reduced(Join join, Side target, Keys source, Site site) {
        Map<Integer, Expression> own = new TreeMap<>(keysOf(join, target, site).parts());
        own.keySet().retainAll(source.parts().keySet());
        List<Output> wanted = source.parts().values().stream().map(Output::of).toList();
        Step keys = Branches.detached(new Project(join.label().helper(), source.step(), wanted));
        Label label = Site.noted(
                join.label().part("keys of the " + target.other() + " side"),
                "filter by the other side",
                "only about " + Quantities.count(site.rows(source.step())) + " rows there can match");
        Step filtered = atOrigin(new Keys(join.input(target), own), place -> {
            List<Expression> parts = List.copyOf(place.parts().values());
            return new Join(
                    label,
                    Kind.SEMI,
                    place.step(),
                    keys,
                    Expressions.and(IntStream.range(0, parts.size())
                            .mapToObj(i -> Expressions.test(
                                    Scalar.EQ,
                                    parts.get(i),
                                    wanted.get(i).slot().ref()))
                            .toList()));
        });
        return join.with(target, filtered);
    }

    /** Applies the filter as near to the source of the key as all its parts can go together. */
    private static Step atOrigin(Keys keys, Function<Keys, Step> filter) {
        Step step = keys.step();
        boolean filteredScan = step instanceof Filter
                && Plans.steps(step).stream().allMatch(below -> below instanceof Filter || below instanceof Scan);
        boolean passable = step instanceof Join join
                ? join.kind() != Kind.FULL
                : !filteredScan && (step instanceof Filter || step instanceof Project || step instanceof Aggregate);
        List<Step> open = !passable || !Site.isOpen(step)
                ? List.of()
                : step instanceof Join join && join.kind() != Kind.INNER ? List.of(join.left()) : step.inputs();
        return open.stream()
                .map(input -> restated(keys, input, part -> part.substitute(definitions(step))))
                .filter(below -> below.parts().size() == keys.parts().size())
                .findFirst()
                .map(below -> step.mapInputs(
                        input -> input.output().equals(below.step().output()) ? atOrigin(below, filter) : input))
                .orElseGet(() -> filter.apply(keys));
    }
}
