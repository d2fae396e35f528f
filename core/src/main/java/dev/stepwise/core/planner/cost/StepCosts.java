package dev.stepwise.core.planner.cost;

import dev.stepwise.core.plan.Aggregate;
import dev.stepwise.core.plan.BloomSemiJoin;
import dev.stepwise.core.plan.Boundary;
import dev.stepwise.core.plan.Explode;
import dev.stepwise.core.plan.Filter;
import dev.stepwise.core.plan.Join;
import dev.stepwise.core.plan.Join.Side;
import dev.stepwise.core.plan.JoinStrategy;
import dev.stepwise.core.plan.Limit;
import dev.stepwise.core.plan.Materialize;
import dev.stepwise.core.plan.Output;
import dev.stepwise.core.plan.Plans;
import dev.stepwise.core.plan.Project;
import dev.stepwise.core.plan.Reuse;
import dev.stepwise.core.plan.Scan;
import dev.stepwise.core.plan.Sorting;
import dev.stepwise.core.plan.Step;
import dev.stepwise.core.plan.Transform;
import dev.stepwise.core.plan.Union;
import dev.stepwise.core.plan.Windowing;
import dev.stepwise.core.plan.expr.Aggregation;
import dev.stepwise.core.plan.expr.Expression;
import dev.stepwise.core.plan.expr.Expressions;
import dev.stepwise.core.plan.expr.Slot;
import dev.stepwise.core.planner.Environment;
import dev.stepwise.core.planner.decide.Sizes;
import dev.stepwise.core.planner.estimate.Estimator;
import dev.stepwise.core.planner.estimate.JoinEstimates;
import dev.stepwise.core.planner.estimate.Size;
import dev.stepwise.core.planner.property.RequiredColumns;
import dev.stepwise.core.stats.Count;
import dev.stepwise.core.stats.KeyStats;
import dev.stepwise.core.stats.Width;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The time that one step takes without its inputs: its work, stretched where one task holds up the other cores. The constants are rough
 * measurements of Spark's operators, in nanoseconds.
 */
final class StepCosts {
    /** For work that is about the same in every alternative, and so decides nothing. */
    private static final double NO_RULE_CHANGES = 0;

    private static final double STAGE = 25e6;
    private static final double SHUFFLE_ROW = 250;
    private static final double SHUFFLE_BYTE = 2;
    private static final double SORT_ROW = 150;
    private static final double BUILD_ROW = 60;
    private static final double BROADCAST_ROW = 150;
    private static final double GROUP_KEY_BYTE = 12;
    private static final double OUTPUT_ROW = 15;
    private static final double WINDOW_ROW = 120;
    private static final double REREAD_ROW = 60;
    private static final double PLANNED_STEP = 3e6;
    private static final double BLOOM_BUILD_ROW = 100;
    private static final double BLOOM_TEST_ROW = 15;
    private static final double CACHED_LOOKUP = 15;

    /** What a semi join that drops most rows takes for each beyond a Bloom filter's test, which reads one word and never searches. */
    private static final double FAILED_LOOKUP = 5;

    /** Any key but one whole number is written into a row, which is hashed and compared. */
    private static final double ROW_KEY_LOOKUP = 80;

    private static final double UNCACHED_LOOKUP = 200;

    /** A lookup that finds nothing reads only the keys, which miss the cache once they are this many. */
    private static final double UNCACHED_KEYS = 1e6;

    /** A hash table of more keys than this misses the processor's cache. */
    private static final double CACHED_KEYS = 100_000;

    private static final double ROWS_PER_MAP_TASK = 3e6;

    /** Reading and joining a row in a task that the others wait for. AQE is no help where the key is in one file. */
    private static final double STRAGGLER_ROW = 400;

    private final Estimator estimator;
    private final Environment environment;

    StepCosts(Estimator estimator, Environment environment) {
        this.estimator = estimator;
        this.environment = environment;
    }

    /** Spark plans the part once more for each reader. */
    double rereading(Step part) {
        return rows(part) * REREAD_ROW + Plans.steps(part).size() * PLANNED_STEP * environment.cores();
    }

    double of(Step any, Set<Slot> needed) {
        return any.accept(new Step.Visitor<Double>() {
            @Override
            public Double scan(Scan step) {
                return STAGE
                        + rows(step)
                                * needed.stream()
                                        .mapToDouble(slot -> decoding(step, slot))
                                        .sum();
            }

            @Override
            public Double reuse(Reuse step) {
                return step.isMaterialized() ? rereading(step.part()) : 0;
            }

            @Override
            public Double filter(Filter step) {
                return rows(step.input()) * 2;
            }

            @Override
            public Double project(Project step) {
                return NO_RULE_CHANGES;
            }

            @Override
            public Double join(Join step) {
                return StepCosts.this.join(step, needed);
            }

            @Override
            public Double bloomSemiJoin(BloomSemiJoin step) {
                return 2 * STAGE * environment.cores()
                        + rows(step.exact().right()) * BLOOM_BUILD_ROW
                        + rows(step.exact().left()) * BLOOM_TEST_ROW;
            }

            @Override
            public Double aggregate(Aggregate step) {
                return StepCosts.this.aggregate(step, RequiredColumns.ofInput(step, step.input(), needed));
            }

            @Override
            public Double window(Windowing step) {
                double top = estimator
                        .keys(step.input(), step.partition())
                        .map(keys -> Math.max(keys.topShare(), keys.nullShare()))
                        .orElse(0.0);
                return shuffle(size(step, step.input(), needed))
                        + rows(step.input()) * (SORT_ROW + WINDOW_ROW) * imbalance(top);
            }

            @Override
            public Double sort(Sorting step) {
                return NO_RULE_CHANGES;
            }

            @Override
            public Double limit(Limit step) {
                return NO_RULE_CHANGES;
            }

            @Override
            public Double union(Union step) {
                return NO_RULE_CHANGES;
            }

            @Override
            public Double explode(Explode step) {
                return NO_RULE_CHANGES;
            }

            @Override
            public Double boundary(Boundary step) {
                return NO_RULE_CHANGES;
            }

            @Override
            public Double transform(Transform step) {
                return NO_RULE_CHANGES;
            }

            @Override
            public Double materialize(Materialize step) {
                return shuffle(size(step, step.input(), needed));
            }
        });
    }

    private double decoding(Scan scan, Slot column) {
        return 6
                + (Width.isText(column.type())
                        ? 6 + estimator.width(scan, column).average() / 2
                        : 0);
    }

    Optional<Side> broadcastSide(Join join, Set<Slot> needed) {
        Function<Side, Optional<Size>> sizes = side -> size(join, join.input(side), needed);
        return Stream.of(Side.RIGHT, Side.LEFT)
                .filter(side -> join.spread().isEmpty()
                        && JoinStrategy.broadcast(side).canRun(join)
                        && sizes.apply(side).isPresent())
                .min(Comparator.comparingDouble(
                        side -> sizes.apply(side).orElseThrow().expected()))
                .filter(side ->
                        Sizes.broadcastPays(sizes.apply(side).orElseThrow(), sizes.apply(side.other()), environment));
    }

    private double join(Join join, Set<Slot> needed) {
        JoinEstimates estimates = new JoinEstimates(estimator, join);
        double output = rows(join) * OUTPUT_ROW;
        if (join.keyPairs().isEmpty()) {
            return STAGE * environment.cores() + rows(join.left()) * rows(join.right()) * OUTPUT_ROW;
        }
        Optional<Side> broadcast = broadcastSide(join, needed);
        if (broadcast.isPresent()) {
            return broadcast(join, broadcast.get(), needed) + output;
        }
        double cost = 0;
        for (Side side : Side.values()) {
            Step input = join.input(side);
            boolean keepsNulls = join.keepsUnmatched(side);

            double top = estimates
                    .keys(side)
                    .map(keys -> Math.max(keys.topShare(), keepsNulls ? keys.nullShare() : 0))
                    .orElse(0.0);
            double kept = keepsNulls
                    ? 1
                    : 1 - estimates.keys(side).map(KeyStats::nullShare).orElse(0.0);
            boolean partitioned = input instanceof Aggregate groups
                    && Set.copyOf(Expressions.refs(Output.slots(groups.keys()))).equals(Set.copyOf(join.keys(side)));
            cost += kept
                    * ((partitioned ? 0 : shuffle(size(join, input, needed)))
                            + rows(input) * (BUILD_ROW + UNCACHED_LOOKUP / 4 + STRAGGLER_ROW * (imbalance(top) - 1)));
        }
        Map<Long, Double> pairs = estimates.pairsOfFrequentKeys();
        Optional<Join.Spread> spread = join.spread();
        double largest = pairs.entrySet().stream()
                .mapToDouble(e -> e.getValue()
                        / spread.filter(s -> s.hashes().contains(e.getKey()))
                                .map(Join.Spread::ways)
                                .orElse(1))
                .max()
                .orElse(0);
        double copies = spread.map(s -> s.ways()
                        * rows(join.input(s.dealt().other()))
                        * estimates
                                .keys(s.dealt().other())
                                .map(keys -> keys.shareOf(s.hashes()))
                                .orElse(0.0))
                .orElse(0.0);
        return cost + copies * (SHUFFLE_ROW + SORT_ROW) + output * imbalance(largest / Math.max(1, rows(join)));
    }

    private double broadcast(Join join, Side build, Set<Slot> needed) {
        JoinEstimates estimates = new JoinEstimates(estimator, join);
        Step probing = join.input(build.other());
        Size table = size(join, join.input(build), needed).orElseThrow();
        double keys = table.rows().expected();
        boolean measuredFirst = table.atMost() > environment.broadcastLimit()
                && !((Plans.belowProjections(join.input(build)) instanceof Reuse reuse && reuse.isMaterialized())
                        || join.input(build) instanceof Aggregate);
        List<Expression> key = join.keys(build);
        boolean isOneLong = key.size() == 1 && key.get(0).type().isInteger();
        double misses = misses(keys, estimates.keys(build.other()));
        if (misses > 0) {
            double matched = estimates.matchedShare(build.other()).orElse(1.0);
            // A row with the key of the row before finds it in the cache.
            misses *= (matched + (1 - matched) * Math.min(1, keys / UNCACHED_KEYS))
                    * estimator.changes(probing, join.keys(build.other())).orElse(1.0);
        }
        return (STAGE + keys * (BROADCAST_ROW + table.rowBytes())) * environment.cores()
                + (measuredFirst ? shuffle(Optional.of(table)) : 0)
                + rows(probing)
                        * ((isOneLong ? CACHED_LOOKUP : ROW_KEY_LOOKUP)
                                + misses
                                + (join.label().isReduction() ? FAILED_LOOKUP : 0));
    }

    private double aggregate(Aggregate step, Set<Slot> read) {
        List<Expression> distinct = Output.values(step.calls()).stream()
                .filter(call -> call.is(Aggregation.COUNT_DISTINCT))
                .map(call -> call.argument(0))
                .toList();
        List<Expression> keys = Output.values(step.keys());
        if (distinct.isEmpty()) {
            return grouping(step, keys, keys, read);
        }
        // Spark copies each row once for each distinct count, and groups every copy by all of their columns.
        return distinct.stream()
                .mapToDouble(
                        value -> grouping(step, Plans.concat(keys, List.of(value)), Plans.concat(keys, distinct), read)
                                + (distinct.size() > 1 ? rows(step.input()) * UNCACHED_LOOKUP : 0))
                .sum();
    }

    private double grouping(Aggregate step, List<Expression> key, List<Expression> hashed, Set<Slot> read) {
        Step input = step.input();
        double rows = rows(input);
        Optional<KeyStats> stats = estimator.keys(input, key);
        double groups = stats.map(KeyStats::distinct).orElse(rows / 2);
        double keyBytes = estimator
                        .size(input, Expressions.slots(hashed))
                        .map(Size::rowBytes)
                        .orElse(0.0)
                - Estimator.ROW_BYTES;
        double partials =
                Math.min(rows * rare(stats), groups * Math.max(environment.cores(), rows / ROWS_PER_MAP_TASK));
        double rowBytes = estimator.size(input, read).map(Size::rowBytes).orElse(0.0)
                + 8 * step.calls().size();
        return STAGE * environment.cores()
                + rows
                        * (CACHED_LOOKUP
                                + misses(groups, stats)
                                + keyBytes / 2
                                + 4 * step.calls().size())
                + partials
                        * ((arrivesPartitioned(step, read) ? 0 : SHUFFLE_ROW + SHUFFLE_BYTE * rowBytes)
                                + UNCACHED_LOOKUP
                                + GROUP_KEY_BYTE * keyBytes);
    }

    private boolean arrivesPartitioned(Aggregate step, Set<Slot> read) {
        return step.input() instanceof Join join
                && !join.keyPairs().isEmpty()
                && broadcastSide(join, read).isEmpty()
                && Stream.of(Side.values())
                        .anyMatch(side -> Output.values(step.keys()).containsAll(join.keys(side)));
    }

    /** Frequent keys stay in the cache however large the table is. */
    private static double misses(double tableKeys, Optional<KeyStats> probing) {
        return tableKeys > CACHED_KEYS ? UNCACHED_LOOKUP * rare(probing) : 0;
    }

    private static double rare(Optional<KeyStats> keys) {
        return keys.map(stats -> Math.max(0.01, stats.rareShare())).orElse(1.0);
    }

    private double shuffle(Optional<Size> size) {
        return STAGE * environment.cores()
                + size.map(s -> s.rows().expected() * (SHUFFLE_ROW + SHUFFLE_BYTE * s.rowBytes()))
                        .orElse(Double.NaN);
    }

    /** How much longer a stage takes when one task has this share of it. */
    private double imbalance(double share) {
        return Math.max(1, Math.min(1, share) * environment.cores());
    }

    private Optional<Size> size(Step step, Step input, Set<Slot> needed) {
        return estimator.size(input, RequiredColumns.ofInput(step, input, needed));
    }

    private double rows(Step step) {
        return estimator.rows(step).map(Count::expected).orElse(Double.NaN);
    }
}
