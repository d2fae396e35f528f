package dev.stepwise.core.planner.rewrite;

import com.google.common.collect.Maps;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.Windowing;
import dev.stepwise.core.plan.expr.Axis;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Operator;
import dev.stepwise.core.plan.expr.Scalar;
import dev.stepwise.core.plan.expr.SortKey;
import dev.stepwise.core.plan.type.Type.Atom;
import dev.stepwise.core.stats.KeyStats;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Cuts each large partition of a window into sections that follow each other in its order, with rows that tie in the same one.
 *
 * @param order whose values name a row's section, and sort the sections. In a partition that is not cut they are null
 * @param large which partitions are cut, unless it is all of them
 * @param rows of a usual section
 */
record Sections(List<SortKey> order, Optional<Expression> large, double rows) {
    /** Spark keeps so few rows of a partition in a plain list, and sorts fastest by a first key that has many values. */
    private static final double WANTED_ROWS = 1000;

    /** One task adds up the sections' totals, and every task gets them. */
    private static final double MOST_SECTIONS = 65_536;

    /** Up to so many partitions are all cut. */
    private static final double FEW_PARTITIONS = 256;

    /** An order's first keys are taken as they are while they have no more values than this. */
    private static final double FEW_VALUES = 32;

    /** A sample's run of a sorted column has up to this share, and lies in one bin without any tie. */
    private static final double LEAST_CROWDED = 1.0 / 30;

    private static final List<Integer> PREFIX_LENGTHS = List.of(2, 4, 8, 16);

    /** {@code keys} are those of the window's partition. */
    static Optional<Sections> of(Windowing window, KeyStats keys, RuleContext context) {
        Set<Long> hot = Branches.hotHashes(keys, context.cores());
        boolean all = keys.distinct() <= FEW_PARTITIONS;
        if (!all && !context.properties().canHash(window.partition(), window)) {
            return Optional.empty();
        }
        Optional<Expression> large = Optional.of(new Operator.AmongKeys(hot, true).of(Atom.BOOLEAN, window.partition()))
                .filter(any -> !all);
        double rows = context.rows(window) * keys.largestShare(true);
        double count = Math.min(
                Math.max(rows / WANTED_ROWS, 16.0 * context.cores()),
                MOST_SECTIONS / (all ? keys.distinct() : hot.size() + 1));
        return cuts(window.input(), window.order(), large, count, context)
                .map(order -> new Sections(within(large, order), large, rows / count));
    }

    /** The partition and then the section. It is all null for a partition that is not cut, so that an estimate counts none of those. */
    List<Expression> key(Windowing window) {
        return Plans.concat(
                window.partition().stream().map(part -> ofLarge(large, part)).toList(), SortKey.values(order));
    }

    private static Expression ofLarge(Optional<Expression> large, Expression value) {
        return large.map(test -> Expressions.only(test, value)).orElse(value);
    }

    /** Whether two rows, or a row and its totals, have the same section. */
    Expression same(List<Expression> a, List<Expression> b) {
        boolean isOneBin =
                order.size() == 1 && order.get(0).value().nodes().anyMatch(node -> node.is(Operator.Bin.class));
        return Expressions.pairwise(isOneBin ? Scalar.EQ : Scalar.EQ_NULL_SAFE, a, b);
    }

    /** Nulls get a bin of their own, since Spark joins by a plain long several times as fast. */
    private static SortKey bin(Operator.Bin bins, Expression position, SortKey.Direction direction) {
        long ofNull = direction.ascending() == direction.nullsFirst() ? -1 : bins.bins() + 1;
        return new SortKey(
                Scalar.COALESCE.of(Atom.LONG, bins.of(Atom.LONG, position), Expressions.literal(ofNull)), direction);
    }

    /** A bin that many rows share for their equal first key is cut further: by that key, and then by those that follow. */
    private static List<SortKey> ofTies(
            Step input,
            List<SortKey> order,
            Expression bin,
            Optional<Expression> large,
            double count,
            RuleContext context) {
        Optional<KeyStats> bins =
                order.size() == 1 ? Optional.empty() : context.estimator().keys(input, List.of(bin));
        Set<Long> crowded = bins.map(keys -> Maps.filterValues(
                                keys.frequent(), share -> share * context.cores() > 0.5 && share > LEAST_CROWDED)
                        .keySet())
                .orElse(Set.of());
        if (crowded.isEmpty()) {
            return List.of();
        }
        Expression isCrowded = new Operator.AmongKeys(Set.copyOf(crowded), false).of(Atom.BOOLEAN, bin);
        Expression rows = Expressions.and(Plans.concat(large.stream().toList(), List.of(isCrowded)));
        return cuts(
                        input,
                        order.subList(1, order.size()),
                        Optional.of(rows),
                        Math.max(2, count * bins.orElseThrow().topShare() / crowded.size()),
                        context)
                .map(rest -> within(Optional.of(isCrowded), Plans.concat(order.subList(0, 1), rest)))
                .orElse(List.of());
    }

    private static List<SortKey> within(Optional<Expression> rows, List<SortKey> order) {
        return order.stream()
                .map(key -> new SortKey(ofLarge(rows, key.value()), key.direction()))
                .toList();
    }

    private static Optional<List<SortKey>> cuts(
            Step input, List<SortKey> order, Optional<Expression> large, double count, RuleContext context) {
        SortKey first = order.get(0);
        Expression value = first.value();
        boolean exact = context.properties().isExact(List.of(value), input);
        Optional<Double> few = context.estimator()
                .keys(input, List.of(value))
                .map(KeyStats::distinct)
                .filter(values -> exact && values <= FEW_VALUES);
        if (few.isPresent()) {
            List<SortKey> rest = order.size() == 1
                    ? List.of()
                    : cuts(input, order.subList(1, order.size()), large, count / few.get(), context)
                            .orElse(List.of());
            return Optional.of(Plans.concat(List.of(first), rest));
        }
        if (Operator.Position.exists(value.type())) {
            Expression position = Operator.Position.of(value);
            return context.estimator()
                    .positions(input, List.of(position), large.stream().toList())
                    .flatMap(sample -> Axis.of(sample.of(0)))
                    .map(axis -> bin(new Operator.Bin(axis, (int) Math.ceil(count)), position, first.direction()))
                    .map(bin -> Plans.concat(List.of(bin), ofTies(input, order, bin.value(), large, count, context)));
        }
        // The longest start of a text that has few enough values.
        return PREFIX_LENGTHS.stream()
                .filter(any -> exact && value.type() == Atom.STRING)
                .map(length -> Scalar.SUBSTRING.of(
                        Atom.STRING, value, Expressions.intLiteral(1), Expressions.intLiteral(length)))
                .takeWhile(start -> context.estimator()
                        .keys(input, List.of(start))
                        .filter(starts -> starts.distinct() <= 2 * count)
                        .isPresent())
                .reduce((shorter, longer) -> longer)
                .map(start -> List.of(new SortKey(start, first.direction())));
    }
}
